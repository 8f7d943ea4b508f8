//! After a call has run: masking, the record of its changes, and readback. Nothing here may answer with a deny.

use super::{Hook, Notes};
use crate::cli::log;
use crate::host::watchdog;
use crate::judge::{self, Call};
use crate::policy::READBACK;
use crate::readback::{self, Ending, Note, Report};
use crate::state::State;
use crate::state::log::Kind;
use crate::{Context, trace};

/// Hosts cut longer context short, or move it to a file.
const CONTEXT_BYTES: usize = 9000;
const NO_NOTE: &str = "readback unverified: nothing was noted before the call ran, so what it meant to write is not \
                       known. Check the remote yourself.";

impl Hook<'_> {
    pub fn after(&self) -> ! {
        self.yield_to_twin();
        let output = self.search_output();
        let state = State::of(&self.context).ok();
        let notes: Notes = state.and_then(|state| state.take_note(&self.note_key())).unwrap_or_default();
        let call = self.payload.call(self.args.shell).ok().flatten();
        if let Some(folders) = &notes.terminal {
            self.note_terminal(folders);
        }
        let loss = self.finish_saving(notes.saved, notes.watch).unwrap_or_default();
        let (model, person) = match notes.readback {
            Some(note) => self.read_back(note, call.as_ref()),
            None if call.is_some_and(|call| self.should_have_note(&call)) => (NO_NOTE.into(), String::new()),
            None => Default::default(),
        };
        output.finish(format!("{loss}\n{model}").trim(), format!("{loss}\n{person}").trim())
    }

    /// Returns the lines for the model and those for the person.
    fn read_back(&self, mut note: Note, call: Option<&Call>) -> (String, String) {
        watchdog::start_readback();
        if let Some((cwd, call)) = note.retrace_in.take().zip(call)
            && let Ok(policy) = self.policy()
            && let Ok(trace) = trace::trace(call.action(), &policy.programs, &Context { cwd, ..self.context.clone() })
        {
            note.restore_credentials(&trace);
        }
        let ending = Ending {
            output: &self.payload.output(),
            in_background: self.payload.in_background(),
            succeeded: self.payload.succeeded(),
        };
        let reports = readback::verify(&note, &ending, &self.context);
        let mismatches: Vec<_> = reports.iter().filter(|report| report.is_mismatch).collect();
        for mismatch in &mismatches {
            let _ = log::record(
                &self.context,
                Kind::Mismatch,
                None,
                &self.subject(call, vec![READBACK.into()], &mismatch.line),
            );
        }
        (lines(reports.iter().collect()), lines(mismatches))
    }

    /// As when the disk was full, or the hook was installed in between. Only a call that names a write is traced again.
    fn should_have_note(&self, call: &Call) -> bool {
        call.show().split(|c: char| !c.is_ascii_alphanumeric()).any(|word| matches!(word, "push" | "gh"))
            && self.policy().is_ok_and(|policy| {
                policy.reads_back()
                    && judge::examine(call.action(), &policy, &self.context)
                        .trace
                        .as_ref()
                        .and_then(readback::note)
                        .is_some()
            })
    }
}

/// Where not all fit, the mismatches come first and the rest are counted.
fn lines(mut reports: Vec<&Report>) -> String {
    let size = |reports: &[&Report]| reports.iter().map(|report| report.line.len() + 1).sum::<usize>();
    if size(&reports) > CONTEXT_BYTES {
        reports.sort_by_key(|report| !report.is_mismatch);
    }
    let shown = (1..=reports.len()).take_while(|&count| size(&reports[..count]) <= CONTEXT_BYTES).count();
    let mut lines: Vec<_> = reports[..shown].iter().map(|report| report.line.clone()).collect();
    if shown < reports.len() {
        lines.push(format!("readback unverified: there is no room to report {} more writes.", reports.len() - shown));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mismatch_is_not_crowded_out() {
        let mut reports: Vec<_> = (0..20).map(|_| Report { line: "o".repeat(999), is_mismatch: false }).collect();
        reports.push(Report { line: "readback MISMATCH: x".into(), is_mismatch: true });
        let text = lines(reports.iter().collect());
        assert!(text.starts_with("readback MISMATCH: x\n") && text.len() < 9400);
        assert!(text.ends_with("no room to report 12 more writes."));
    }
}
