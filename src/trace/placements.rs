//! Where a copy or a move puts each of its sources.

use super::step::Step;
use crate::effects::Transfer;
use crate::schema::Placing;
use crate::text::{Arg, is_known};
use crate::world::{files, paths, tree};

impl Step {
    /// Each path on this machine that is copied or moved, and each path at which it may end up.
    pub fn placements(&self, transfer: &Transfer) -> Vec<(String, String)> {
        if !self.site.machine.is_here() {
            return Vec::new();
        }
        let place = |source: &Arg, into_folder: bool| {
            let (from, mut to) = (self.path(source), self.path(&self.word_for(transfer, source, into_folder)));
            // An unknown destination is most often what `mktemp -d` has printed.
            if !is_known(paths::file_name(&to)) {
                to = tree::child(&to, paths::file_name(&from));
            }
            (files::on_disk(&from).is_some() && from != to).then_some((from, to))
        };
        let matches = |word: &Arg| match self.glob_matches(word).filter(|found| !found.is_empty()) {
            Some(found) => found.into_iter().map(Arg::from).collect(),
            None => vec![word.clone()],
        };
        let sources: Vec<Arg> = transfer.from.iter().flat_map(matches).collect();
        let into_folder = self.goes_into_folder(transfer);
        let mut placements: Vec<_> = sources.iter().filter_map(|source| place(source, into_folder)).collect();
        // After `rm -rf old; mv data old`, the data is `old` or lies in it.
        if let [source] = &sources[..]
            && into_folder
            && self.overlay.may_be_missing(&self.path(&transfer.to))
        {
            placements.extend(place(source, false));
            placements.dedup();
        }
        placements
    }

    /// The word for where one source ends up.
    pub fn destination(&self, transfer: &Transfer, source: &str) -> String {
        self.word_for(transfer, source, self.goes_into_folder(transfer))
    }

    fn goes_into_folder(&self, transfer: &Transfer) -> bool {
        transfer.from.len() > 1 || self.names_folder(&transfer.to)
    }

    fn names_folder(&self, word: &str) -> bool {
        self.overlay.is_folder(&self.site.machine, &self.path(word))
    }

    fn word_for(&self, transfer: &Transfer, source: &str, into_folder: bool) -> String {
        let (to, source) = (&transfer.to.text, self.site.slashed(source));
        let goes_inside = match transfer.placing {
            Placing::Exact => false,
            Placing::Beside => return paths::join(source.trim_end_matches('/'), &format!("../{to}")),
            Placing::BySlash if source.ends_with('/') => false,
            _ if into_folder || to.ends_with(':') => true,
            Placing::BySlash => to.ends_with('/') || self.names_folder(&source),
            // `mv data new/` renames the folder if there is no `new`.
            Placing::Inside => to.ends_with(['/', '\\']) && !(is_known(to) && self.names_folder(&source)),
        };
        if !goes_inside {
            return to.to_string();
        }
        let slash = if to.ends_with(['/', ':']) { "" } else { "/" };
        format!("{to}{slash}{}", paths::file_name(&source))
    }
}
