//! shfmt's words and redirects.

use serde_json::Value;

use super::super::tokens::Token;
use super::super::words::{Quotes, Until};
use super::super::{braces, tildes};
use super::{Lowering, each};
use crate::syntax::{Part, Word, push, push_quoted};

impl Lowering<'_> {
    pub fn word(&mut self, node: &Value) -> Option<Word> {
        self.parts(node, None).map(tildes::leading)
    }

    pub fn assigned(&mut self, node: &Value) -> Option<Word> {
        self.parts(node, None).map(tildes::in_assigned)
    }

    pub fn argument(&mut self, node: &Value) -> Option<Word> {
        let word = self.parts(node, None)?;
        braces::find(word, 0, &self.scanner.shared.range_items_left).ok().map(tildes::in_argument)
    }

    /// All the text of a node, as one word.
    pub fn verbatim(&mut self, node: &Value) -> Option<Word> {
        self.between(&node["Pos"], &node["End"])?.unquoted(Until::TextEnd).ok()
    }

    fn parts(&mut self, node: &Value, quotes: Option<Quotes>) -> Option<Word> {
        let mut parts = Vec::new();
        for part in each(&node["Parts"]) {
            let word = match (part["Type"].as_str()?, quotes) {
                ("DblQuoted", _) if part.get("Parts").is_none() => Word::quoted(""),
                ("DblQuoted", _) => self.parts(part, Some(Quotes::Double))?,
                ("CmdSubst", _) if part["Backquotes"] != true => {
                    Word(vec![Part::Substitution { body: Box::new(self.script(part)?), quoted: quotes.is_some() }])
                }
                ("ProcSubst", _) => {
                    let writes = self.at(&part["Pos"])?.eat(">");
                    Word(vec![Part::Process { body: self.script(part)?.into(), writes }])
                }
                (_, None) => self.verbatim(part)?,
                (_, Some(quotes)) => {
                    self.between(&part["Pos"], &part["End"])?.quoted(quotes, &mut parts).ok()?;
                    continue;
                }
            };
            word.0.into_iter().for_each(|part| push(&mut parts, part));
        }
        Some(Word(parts))
    }

    pub fn redirect(&mut self, node: &Value, tokens: &mut Vec<Token>) -> Option<()> {
        let place = tokens.len();
        let is_here_string = self.at(&node["OpPos"])?.eat("<<<");
        let mut scanner = self.between(&node["Pos"], &node["Word"]["End"])?;
        scanner.redirect(tokens).ok()?;
        let target = match (scanner.heredocs.pop(), node.get("Hdoc")) {
            (Some(heredoc), Some(body)) => self.at(&body["Pos"])?.heredoc_body(&heredoc).ok()?,
            (Some(_), None) => Word::quoted(""),
            (None, _) => self.word(&node["Word"])?,
        };
        let Token::Redirect(redirect) = tokens.get_mut(place)? else { return None };
        redirect.target = target;
        if is_here_string {
            push_quoted(&mut redirect.target.0, "\n");
        }
        Some(())
    }
}
