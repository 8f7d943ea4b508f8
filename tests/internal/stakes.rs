//! Runs generated file commands for real, and checks that all unique content that vanished was on the list of stakes.
//!
//! The commands name only paths inside a throwaway home folder. `STAKES_SEED` and `STAKES_RUNS` choose a longer run.

#![cfg(unix)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use fastrand::Rng;
use rayon::prelude::*;
use shellwarden::programs::Programs;
use shellwarden::schema::Language;
use shellwarden::stakes::{self, Search, Stake, Stakes};
use shellwarden::store::Plan;
use shellwarden::trace::{Action, trace};
use shellwarden::view::{Extent, Harm, Moment, Target, View};

use crate::tests::common::Home;

const FOLDERS: [&str; 6] = ["data", "data/raw", "docs", "old", "new", "../outside"];
const NAMES: [&str; 3] = ["a.txt", "b.csv", "c.txt"];
/// `SAME` is one folder throughout a command, so that its steps meet.
const FORMS: [&str; 49] = [
    "mv FOLDER FOLDER",
    "mv FOLDER FOLDER",
    "mv FILE FILE",
    "mv FILE FOLDER/",
    "mv FOLDER/* FOLDER",
    "git mv FOLDER FOLDER",
    "cp -r FOLDER FOLDER",
    "cp -r FOLDER/. FOLDER",
    "cp FILE FILE",
    "cp FOLDER/*.txt FOLDER",
    "mkdir -p FOLDER",
    "rm -rf FOLDER",
    "rm -rf FOLDER FOLDER",
    "rm -rf FOLDER/*",
    "rm -f FILE",
    "rm -f FOLDER/*.txt",
    "rm -f */*.csv",
    "find FOLDER -name '*.txt' -delete",
    "find FOLDER -type f | grep csv | xargs rm -f",
    "for f in FOLDER/*.txt; do rm \"$f\"; done",
    "(cd FOLDER && rm -f ./*.csv)",
    "echo replaced > FILE",
    "sed -i 's/.*/edited/' FILE",
    "sed -i 's/.*/edited/' FOLDER/*.csv",
    "truncate -s 0 FILE",
    "cat FILE > FILE",
    "mv FILE FILE FOLDER",
    "mv -n FILE FILE",
    "cp -a FOLDER/* FOLDER/",
    "cp -n FILE FILE",
    "ln -s \"$PWD/FOLDER\" FOLDER",
    "rm -rf FOLDER/",
    "rm -f FOLDER/{a.txt,b.csv}",
    "find FOLDER -mindepth 1 -maxdepth 1 -exec rm -rf {} +",
    "find FOLDER -name '*.csv' -exec mv {} FOLDER \\;",
    "for f in FOLDER/*.txt; do mv \"$f\" \"${f%.txt}.csv\"; done",
    "echo replaced | tee FILE",
    "tar -cf pack.tar FOLDER && rm -f pack.tar",
    "rm -rf SAME; mv FOLDER SAME",
    "mv SAME FOLDER; mv FOLDER SAME",
    "cp FILE SAME/b.csv; mv FOLDER SAME",
    "mkdir -p SAME/sub; mv FOLDER SAME",
    "rm -f SAME/*.txt SAME/*/*.csv",
    "rm -f SAME/a.txt SAME/b.csv",
    "mv SAME FOLDER && mv FOLDER SAME && rm -rf SAME",
    "cp -r SAME FOLDER && mv FOLDER/* SAME && rm -rf SAME",
    "mv -n SAME/* FOLDER && rm -rf SAME",
    "cp -rn SAME/. FOLDER && rm -rf SAME",
    "cp -ru SAME/. FOLDER && rm -rf SAME",
];

/// Where these put a file is not followed into later steps. They get a checkpoint of the project instead.
const NOT_FOLLOWED: [&str; 2] = ["-exec mv", "ln -s"];

#[derive(Default)]
struct Tally {
    lost: usize,
    /// Lost and not listed, but saved by a checkpoint or as a file that is moved.
    only_saved: usize,
    listed: usize,
    faults: Vec<String>,
}

fn pick<'a>(random: &mut Rng, items: &[&'a str]) -> &'a str {
    items[random.usize(..items.len())]
}

fn command(random: &mut Rng) -> String {
    let mut text = String::new();
    for index in 0..random.usize(1..=4) {
        text += if index == 0 { "" } else { pick(random, &[" && ", "; "]) };
        text += pick(random, &FORMS);
    }
    while text.contains("FILE") {
        text = text.replacen("FILE", &format!("FOLDER/{}", pick(random, &NAMES)), 1);
    }
    while text.contains("FOLDER") {
        text = text.replacen("FOLDER", pick(random, &FOLDERS), 1);
    }
    text.replace("SAME", pick(random, &FOLDERS))
}

/// Makes committed, edited, untracked and ignored files. Returns the paths of those that git lacks, by their content.
fn fill(home: &Home, random: &mut Rng) -> BTreeMap<String, String> {
    let mut files = Vec::new();
    for folder in FOLDERS.iter().filter(|&&folder| folder != "new") {
        files.extend(NAMES.iter().filter(|_| random.u8(..3) > 0).map(|name| format!("{folder}/{name}")));
    }
    for file in files.iter().filter(|file| !file.starts_with("..") && random.bool()) {
        home.write(file, &format!("committed {file}\n"));
    }
    home.write(".gitignore", pick(random, &["\n", "*.csv\n", "old/\n"]));
    home.set_up("git init -q && git add -A && git -c user.name=U -c user.email=u@example.com commit -qm Start");
    let mut unique = BTreeMap::new();
    for file in files.iter().filter(|_| random.u8(..3) > 0) {
        let content = format!("unique {file}\n");
        let path = fs::canonicalize(home.write(file, &content)).unwrap();
        unique.insert(content, path.display().to_string());
    }
    unique
}

/// What is at stake among the files that the store would be asked to save.
fn of_step(moment: Moment, stakes: &mut Stakes) -> Search {
    let harmed = moment.changes()?.existing.into_iter().filter(|changed| changed.harm != Harm::Moved);
    let paths = harmed.map(|changed| changed.found.arrival.map_or(changed.found.on_disk, |arrival| arrival.path));
    let targets: Vec<Target> = paths.map(|path| Target { extent: Extent::Tree, ..Target::file(path) }).collect();
    stakes::of_targets(moment, &Vec::from_iter(&targets), stakes)
}

/// The stakes, and the files and folders that would be saved.
fn listed(command: &str, home: &Home) -> (BTreeSet<String>, Vec<String>) {
    let traced = trace(Action::Script(command, Language::Bash), &Programs::default(), &home.context()).unwrap();
    let view = View::new(&traced);
    let stakes =
        Stakes::find(usize::MAX, |stakes| traced.steps.iter().try_for_each(|step| of_step(view.at(step), stakes)));
    let path = |stake| match stake {
        Stake::File { path, .. } => path,
        other => panic!("{command}: {other:?}"),
    };
    let plan = Plan::of(&view);
    let saved = plan.files.into_iter().map(|named| named.path).chain(plan.checkpoints);
    (stakes.found.into_iter().map(path).collect(), saved.collect())
}

fn contents(folder: &Path) -> BTreeSet<String> {
    let entries = walkdir::WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    entries.flatten().filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect()
}

fn compare(seed: u64) -> Tally {
    let (home, mut random) = (Home::empty(), Rng::with_seed(seed));
    let unique = fill(&home, &mut random);
    let command = command(&mut random);
    let (listed, saved) = listed(&command, &home);
    home.command("bash").args(["-c", &command]).output().unwrap();
    let left = contents(home.path());
    let lost: Vec<_> = unique.iter().filter(|(content, _)| !left.contains(*content)).map(|(_, path)| path).collect();
    let fault = |path: &&String| format!("seed {seed}: `{command}` lost {}", &path[home.path().as_os_str().len()..]);
    let is_only_saved = |path: &&&String| {
        NOT_FOLLOWED.iter().any(|form| command.contains(form)) && saved.iter().any(|it| Path::new(path).starts_with(it))
    };
    let (only_saved, missed): (Vec<_>, Vec<_>) =
        lost.iter().filter(|path| !listed.contains(**path)).partition(is_only_saved);
    Tally {
        lost: lost.len(),
        only_saved: only_saved.len(),
        listed: listed.len(),
        faults: missed.into_iter().map(fault).collect(),
    }
}

#[test]
fn all_that_vanishes_was_at_stake() {
    let number = |name, usual| env::var(name).map_or(usual, |text| text.parse::<u64>().unwrap());
    let (first, runs) = (number("STAKES_SEED", 0), number("STAKES_RUNS", 120));
    let tallies: Vec<Tally> = (first..first + runs).into_par_iter().map(compare).collect();
    let faults: Vec<&str> = tallies.iter().flat_map(|tally| &tally.faults).map(String::as_str).collect();
    let (lost, listed) = tallies.iter().fold((0, 0), |(lost, listed), it| (lost + it.lost, listed + it.listed));
    let only_saved: usize = tallies.iter().map(|tally| tally.only_saved).sum();
    println!("{runs} commands: {lost} files lost, {only_saved} only saved, {} missed; {listed} listed", faults.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    // A list of everything would pass too.
    assert!(lost > 0 && listed < lost * 3);
}
