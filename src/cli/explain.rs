//! `explain`: what would run, drawn as a tree.

use std::collections::HashMap;
use std::io::{self, Write};

use super::check::Setting;
use super::style::{BAD, CAUTION, FAINT, GOOD};
use super::{Outcome, Status};
use crate::judge::{self, Outlook};
use crate::redact::for_display;
use crate::schema::Place;
use crate::trace::{Action, Input, Step, StepId, Trace};
use crate::world::paths;
use crate::{Context, Finding, Judge, Level, Permission, Policy, Saving, Verdict};

const LINE_CHARS: usize = 200;
const LISTED: usize = 10;

/// What a drawing may hold, and the line that explains it.
const SIGNS: [(&str, &str); 6] = [
    ("─ > ", "`> FILE` means that the command replaces all that the file holds."),
    ("─ >> ", "`>> FILE` means that the command adds to the file, or edits it."),
    (" < ", "`< FILE` means that the command reads the file as its input."),
    ("…", "`…` stands for what cannot be known before the command runs."),
    (
        "(tree judge)",
        "The tree judge follows every wrapper, script and variable. `shellwarden guards` lists its rules.",
    ),
    ("(legacy judge)", "The legacy judge reads only the first plain command. `shellwarden guards` lists its rules."),
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    setting: Setting,
    /// The command, as one argument
    command: String,
}

pub fn run(args: &Args) -> Outcome {
    let context = Context { conversation: args.setting.conversation.clone(), ..Context::new(args.setting.folder()?) };
    let policy = Policy::load(&context);
    let judgement = match &policy {
        Ok(policy) => judge::examine(Action::Script(&args.command, args.setting.shell.into()), policy, &context),
        Err(cause) => cause.clone().into(),
    };
    let mut drawing = Vec::new();
    if let Some(trace) = &judgement.trace {
        Tree::new(trace, &judgement.verdict).draw(None, "", &mut drawing)?;
    }
    let drawing = String::from_utf8(drawing)?;
    let mut out = anstream::stdout().lock();
    writeln!(out, "{drawing}")?;
    match judgement.verdict.message() {
        Some(message) => writeln!(out, "{message}")?,
        None => writeln!(out, "{GOOD}Passes.{GOOD:#}")?,
    }
    if let Ok(policy) = &policy {
        tell_of_saving(&judgement.verdict, &Outlook::of(&judgement, policy), &mut out)?;
    }
    let mut signs = SIGNS.iter().filter(|(sign, _)| drawing.contains(sign)).peekable();
    if signs.peek().is_some() {
        writeln!(out, "\n{FAINT}Above, each command that would run stands under the one that starts it.{FAINT:#}")?;
    }
    signs.try_for_each(|(_, meaning)| writeln!(out, "{FAINT}{meaning}{FAINT:#}"))?;
    Ok(Status::Fine)
}

fn tell_of_saving(verdict: &Verdict, outlook: &Outlook, out: &mut impl Write) -> io::Result<()> {
    for command in &outlook.harmless {
        writeln!(
            out,
            "`{command}` loses nothing: what it takes is not there, has another copy, or can be made again."
        )?;
    }
    if verdict.blocks() {
        return Ok(());
    }
    for finding in &verdict.findings {
        let Some(Saving { because, count, items, .. }) = &finding.saving else { continue };
        let why = match because {
            Permission::OwnWork => "all of that is this conversation's own work".into(),
            Permission::Requested => "the call starts with `shellwarden save`".into(),
            Permission::Level => format!("the policy gives {} the level `save`", finding.name()),
        };
        writeln!(out, "`{}` discards {}. It may, since {why}.", finding.command, listed(items, *count))?;
    }
    if verdict.needs_saving() {
        writeln!(out, "The hook would save that first, and block the call if it could not.")?;
    }
    if !outlook.files.is_empty() {
        writeln!(
            out,
            "The hook would first save {}, unless git holds the same.",
            listed(&outlook.files, outlook.file_count)
        )?;
    }
    for folder in &outlook.checkpoints {
        writeln!(
            out,
            "Not all that the call changes is known, so the hook would first save all that git does not hold in {folder}."
        )?;
    }
    if verdict.needs_saving() || !outlook.files.is_empty() || !outlook.checkpoints.is_empty() {
        writeln!(out, "Afterwards, `shellwarden undo` would bring back what was lost.")?;
    }
    Ok(())
}

/// The first few of `count` items.
fn listed(items: &[String], count: usize) -> String {
    let shown = &items[..items.len().min(LISTED)];
    let more = if count > shown.len() { format!(" and {} more", count - shown.len()) } else { String::new() };
    shown.join(", ") + &more
}

struct Tree<'a> {
    trace: &'a Trace,
    verdict: &'a Verdict,
    children: HashMap<Option<StepId>, Vec<&'a Step>>,
}

impl<'a> Tree<'a> {
    fn new(trace: &'a Trace, verdict: &'a Verdict) -> Self {
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for step in &trace.steps {
            let opener = step.site.outward().find_map(|site| site.opener);
            children.entry(step.writer.or(opener)).or_default().push(step);
        }
        Self { trace, verdict, children }
    }

    fn draw(&self, parent: Option<&Step>, indent: &str, out: &mut impl Write) -> io::Result<()> {
        let steps = self.children.get(&parent.map(|parent| parent.id)).map_or(&[][..], Vec::as_slice);
        for (index, step) in steps.iter().enumerate() {
            let (branch, below) = match parent {
                None => ("", ""),
                Some(_) if index + 1 == steps.len() => ("└─ ", "   "),
                Some(_) => ("├─ ", "│  "),
            };
            write!(out, "{indent}{branch}{}", for_display(&self.trace.show_words(step, &step.call.words), LINE_CHARS))?;
            if let Some(file) = self.input_file(step, parent) {
                write!(out, " < {}", for_display(&self.trace.show_about(step, file), LINE_CHARS))?;
            }
            let notes = self.notes(step, parent);
            if !notes.is_empty() {
                write!(
                    out,
                    "  {FAINT}({}){FAINT:#}",
                    for_display(&self.trace.show_about(step, &notes.join(", ")), LINE_CHARS)
                )?;
            }
            for finding in self.verdict.findings.iter().filter(|finding| finding.step == Some(step.id)) {
                write!(out, "  {}", mark(finding))?;
            }
            writeln!(out)?;
            self.draw(Some(step), &format!("{indent}{below}"), out)?;
        }
        Ok(())
    }

    /// The file that is redirected to the step, unless it only inherits that.
    fn input_file<'s>(&self, step: &'s Step, parent: Option<&Step>) -> Option<&'s str> {
        let Input::File(_, path) = &step.input else { return None };
        if step.writer.is_some() || parent.is_some_and(|parent| parent.input == step.input) {
            return None;
        }
        Some(path.strip_prefix(&*step.folder).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path))
    }

    /// Where the step runs and comes from, as far as its parent does not say so already.
    fn notes(&self, step: &Step, parent: Option<&Step>) -> Vec<String> {
        let (site, mut notes) = (&step.site, Vec::new());
        let moved = parent.is_some_and(|parent| parent.site.machine != site.machine);
        match site.machine.place {
            Place::Remote if moved => notes.push(format!("on {}", site.machine.name)),
            Place::Container if moved => notes.push(format!("in container {}", site.machine.name)),
            _ => {}
        }
        let outer =
            parent.map_or_else(|| paths::from_native(&self.trace.context.cwd), |parent| parent.folder.to_string());
        if step.folder != *outer && !moved {
            notes.push(format!("in {}", step.folder));
        }
        if site.opener.is_none() && !site.label.is_empty() && step.writer.is_none() {
            notes.push(self.trace.show_label(step, &site.label));
        }
        if let (Some(file), None) = (&site.file, step.writer) {
            notes.push(format!("{file}:{}", step.line));
        }
        notes
    }
}

fn mark(finding: &Finding) -> String {
    let (style, verb) = match finding.level {
        Level::Block => (BAD, "blocked by"),
        Level::Ask => (BAD, "held for the person by"),
        Level::Save => (GOOD, "passes after a save, under"),
        Level::Warn | Level::Off => (CAUTION, "warned of by"),
    };
    let judge = if finding.judge == Judge::Legacy { "legacy" } else { "tree" };
    format!("{style}<- {verb} {} ({judge} judge){style:#}", finding.name())
}
