//! Commands of any size, in each way that a command can grow. Tests and the benchmark share them.

pub struct Shape {
    pub shell: &'static str,
    pub name: &'static str,
    start: &'static str,
    /// Repeated; `#` in it becomes a running number.
    unit: &'static str,
    middle: &'static str,
    /// Repeated as often, after the middle.
    closer: &'static str,
    end: &'static str,
}

const fn flat(shell: &'static str, name: &'static str, [start, unit, end]: [&'static str; 3]) -> Shape {
    Shape { shell, name, start, unit, middle: "", closer: "", end }
}

const fn nested(shell: &'static str, name: &'static str, [unit, middle, closer]: [&'static str; 3]) -> Shape {
    Shape { shell, name, start: "", unit, middle, closer, end: "" }
}

pub const SHAPES: &[Shape] = &[
    flat(
        "bash",
        "heredoc",
        ["cat > notes.md <<'END'\n", "Line # of the notes, with `reboot` and $HOME in it.\n", "END"],
    ),
    flat("bash", "open heredoc", ["cat <<END\n", "$x# ", "\nEND"]),
    flat("bash", "list", ["", "make target-# && ", "ls"]),
    flat("bash", "pipeline", ["", "grep -v pattern-number-# | ", "wc"]),
    flat("bash", "lines", ["", "git add src/file-#.rs\n", ""]),
    flat("bash", "arguments", ["git add", " src/file-#.rs", ""]),
    flat("bash", "options", ["docker run", " -e NAME_#=1", " app"]),
    flat("bash", "blocks", ["", "if probe; then for a in b c; do (v#=$(date)); done; fi\n", ""]),
    flat("bash", "variables", ["", "probe && v#=$(date) || w#=b\n", ""]),
    flat("bash", "appends", ["set -e\n", "echo line number # >> out.txt\n", ""]),
    flat("bash", "folders", ["", "cd folder-#; ls\n", ""]),
    flat("bash", "functions", ["f() { ls; }\n", "g#() { f; f; }; g#\n", ""]),
    flat("bash", "deletions", ["", "rm -rf scratch-#\n", ""]),
    flat("bash", "resets", ["", "git checkout -- file-#\n", ""]),
    flat("bash", "backups", ["", "cp -r src /tmp/copy-# && rm -rf scratch\n", ""]),
    flat("bash", "arrivals", ["", "mv file-# out/ && rm -rf out\n", ""]),
    flat("bash", "settings files", ["set -e\n", "echo PORT=# > service-#/.env\n", ""]),
    flat("bash", "settings arguments", ["rm -f", " service-#/.env", ""]),
    flat("bash", "commits", ["", "git commit -am change-# && git reset --hard\n", ""]),
    flat("bash", "leases", ["", "git push --force-with-lease origin branch-#\n", ""]),
    flat("bash", "git aliases", ["", "git task-#\n", ""]),
    flat("bash", "brace bomb", ["echo ", "{a,b}", ""]),
    flat("bash", "brace words", ["echo", " {1..999}{a,b}", ""]),
    flat("bash", "variable bomb", ["x=ab\n", "x=$x$x\n", "echo $x"]),
    flat("bash", "array bomb", ["x=(a)\n", "x+=(\"${x[@]}\")\n", ""]),
    flat("bash", "choice bomb", ["", "probe && x=$x# ; ls $x $x\n", ""]),
    flat("bash", "call bomb", ["f() { f; f; f; }\n", "f\n", ""]),
    flat("bash", "wrappers", ["", "sudo ", "ls"]),
    flat("bash", "tests", ["[[ ", "-f a# && ", "-f b ]]"]),
    flat("bash", "python", ["python3 - <<'END'\nimport os\n", "os.system('ls #')\n", "END"]),
    flat("bash", "perl heredocs", ["perl -e 'open", " <<A#,", "'"]),
    nested("bash", "nesting", ["( ", "ls", " )"]),
    nested("bash", "substitutions", ["echo $(", "ls", ")"]),
    nested("bash", "open brackets", ["{ ", "", ""]),
    flat("powershell", "here-string", ["@'\n", "Line # of the notes, with Restart-Computer in it.\n", "'@ > notes.md"]),
    flat("powershell", "list", ["", "make target-# && ", "ls"]),
    flat("powershell", "pipeline", ["ls", " | Select-String pattern-number-#", ""]),
    flat("powershell", "lines", ["", "git add src/file-#.rs\n", ""]),
    flat("powershell", "arguments", ["git add", " src/file-#.rs", ""]),
    flat("powershell", "blocks", ["", "if (probe) { foreach ($a in 1, 2) { $v# = Get-Date } }\n", ""]),
    flat("powershell", "variable bomb", ["$x = 'ab'\n", "$x = $x + $x\n", "$x"]),
    flat("powershell", "growing list", ["", "$list += 1, #\n", ""]),
    flat("powershell", "growing collection", ["", "$list.Add(#)\n", ""]),
    flat("powershell", "remote blocks", ["", "Invoke-Command -ComputerName host-# { Get-Date }\n", ""]),
    nested("powershell", "nesting", ["(", "ls", ")"]),
    flat("powershell", "cmd list", ["cmd /c '", "dir folder-# & ", "dir'"]),
    flat("powershell", "cmd pipeline", ["cmd /c 'dir", " | findstr pattern-number-#", "'"]),
    flat("powershell", "cmd arguments", ["cmd /c 'dir", " folder-#", "'"]),
];

impl Shape {
    /// A command of just under this many bytes, whose last line reboots.
    pub fn command(&self, bytes: usize) -> String {
        let (mut text, mut count) = (self.start.to_owned(), 0);
        while text.len() + count * self.closer.len() + 200 < bytes {
            count += 1;
            text.push_str(&self.unit.replace('#', &count.to_string()));
        }
        [&text, self.middle, &self.closer.repeat(count), self.end, "\nshutdown -r now"].concat()
    }
}
