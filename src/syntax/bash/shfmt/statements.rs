//! shfmt's statements, as the tokens and extents that the scanner and tree-sitter would have given.

use serde_json::Value;

use super::super::lists::Join;
use super::super::structure;
use super::super::tokens::{Closer, Divider, Opener, Prefix, Token};
use super::{Lowering, each};
use crate::syntax::{Assigned, Assignment, Command, Declaration, Script, Word};

#[derive(Default)]
struct Outline {
    tokens: Vec<Token>,
    compound_ends: Vec<Option<usize>>,
}

impl Lowering<'_> {
    /// The statements of a file or a substitution.
    pub fn script(&mut self, node: &Value) -> Option<Script> {
        let mut outline = Outline::default();
        self.statements(&node["Stmts"], &mut outline)?;
        Some(structure::build(outline.tokens, outline.compound_ends, 0))
    }

    fn statements(&mut self, list: &Value, out: &mut Outline) -> Option<()> {
        each(list).try_for_each(|statement| {
            self.statement(statement, out)?;
            out.tokens.push(Token::Join(if statement["Background"] == true { Join::Background } else { Join::Then }));
            Some(())
        })
    }

    fn statement(&mut self, statement: &Value, out: &mut Outline) -> Option<()> {
        if statement["Negated"] == true {
            out.tokens.push(Token::Prefix(Prefix::Not));
        }
        let node = &statement["Cmd"];
        match node["Type"].as_str().unwrap_or("CallExpr") {
            "BinaryCmd" => {
                self.statement(&node["X"], out)?;
                self.operator(&node["OpPos"], out)?;
                self.statement(&node["Y"], out)?;
            }
            "TimeClause" => self.statement(&node["Stmt"], out)?,
            "CoprocClause" => {
                out.tokens.push(Token::Prefix(Prefix::Coprocess));
                self.statement(&node["Stmt"], out)?;
            }
            "FuncDecl" => {
                out.tokens.push(Token::Prefix(Prefix::Function(node["Name"]["Value"].as_str()?.into())));
                self.statement(&node["Body"], out)?;
            }
            "CallExpr" | "DeclClause" => out.tokens.push(Token::Command(self.simple(statement)?)),
            "TestClause" | "ArithmCmd" | "LetClause" => {
                out.tokens.push(Token::Command(self.between(&node["Pos"], &node["End"])?.script(None).ok()?));
            }
            kind => {
                let place = out.compound_ends.len();
                out.compound_ends.push(None);
                let closer = self.compound(kind, node, out)?;
                out.compound_ends[place] = Some(out.tokens.len());
                out.tokens.push(Token::Close(closer));
            }
        }
        each(&statement["Redirs"]).try_for_each(|redirect| self.redirect(redirect, &mut out.tokens))
    }

    fn operator(&mut self, position: &Value, out: &mut Outline) -> Option<()> {
        let operator = self.at(position)?.token(&mut out.tokens).ok()?;
        out.tokens.extend(operator);
        Some(())
    }

    fn section(&mut self, start: Token, list: &Value, out: &mut Outline) -> Option<()> {
        out.tokens.push(start);
        self.statements(list, out)
    }

    fn compound(&mut self, kind: &str, node: &Value, out: &mut Outline) -> Option<Closer> {
        let opener = match kind {
            "Block" => Opener::Brace,
            "Subshell" => Opener::Parenthesis,
            "IfClause" => Opener::If,
            "WhileClause" if node["Until"] == true => Opener::Until,
            "WhileClause" => Opener::While,
            "CaseClause" => Opener::Case(self.word(&node["Word"])?),
            "ForClause" if let Some(Token::Open(opener)) = self.at(&node["Pos"])?.reserved(&mut []).ok()? => opener,
            _ => return None,
        };
        let closer = opener.closer();
        self.section(Token::Open(opener), node.get("Cond").unwrap_or(&node["Stmts"]), out)?;
        match closer {
            Closer::Done => self.section(Token::Divide(Divider::Do), &node["Do"], out)?,
            Closer::Fi => self.branches(node, out)?,
            Closer::Esac => each(&node["Items"]).try_for_each(|arm| self.arm(arm, out))?,
            Closer::Brace | Closer::Parenthesis => {}
        }
        Some(closer)
    }

    fn branches(&mut self, node: &Value, out: &mut Outline) -> Option<()> {
        self.section(Token::Divide(Divider::Then), &node["Then"], out)?;
        let next = &node["Else"];
        match next.get("Cond") {
            Some(condition) => {
                self.section(Token::Divide(Divider::Elif), condition, out)?;
                self.branches(next, out)
            }
            None if next.is_null() => Some(()),
            None => self.section(Token::Divide(Divider::Else), &next["Then"], out),
        }
    }

    fn arm(&mut self, arm: &Value, out: &mut Outline) -> Option<()> {
        let patterns = each(&arm["Patterns"]).map(|pattern| self.word(pattern)).collect::<Option<_>>()?;
        self.section(Token::Divide(Divider::Patterns(patterns)), &arm["Stmts"], out)?;
        arm.get("OpPos").map_or(Some(()), |end| self.operator(end, out))
    }

    fn simple(&mut self, statement: &Value) -> Option<Script> {
        let (node, line) = (&statement["Cmd"], self.at(&statement["Pos"])?.line());
        let mut assignments = each(&node["Assigns"]).map(|it| self.assignment(it)).collect::<Option<Vec<_>>>()?;
        let Some(declarer) = node.get("Variant") else {
            let words = each(&node["Args"]).map(|word| self.argument(word)).collect::<Option<_>>()?;
            return Some(Script::Command(Command { assignments, words, redirects: Vec::new(), line }));
        };
        let mut words = vec![self.between(&declarer["Pos"], &declarer["End"])?.word().ok()?];
        for argument in each(&node["Args"]) {
            match (argument["Naked"] == true, argument.get("Value")) {
                (true, Some(word)) => words.push(self.argument(word)?),
                (true, None) => words.push(self.between(&argument["Pos"], &argument["End"])?.word().ok()?),
                (false, _) => assignments.push(self.assignment(argument)?),
            }
        }
        Some(Script::Declaration(Declaration { words, assignments, line }))
    }

    fn assignment(&mut self, node: &Value) -> Option<Assignment> {
        let item = |item: &Value| Some((self.index(item)?, self.argument(&item["Value"])?));
        let value = match node.get("Array") {
            Some(array) => Assigned::Array(each(&array["Elems"]).map(item).collect::<Option<_>>()?),
            None => Assigned::Word(self.assigned(&node["Value"])?),
        };
        let name = node["Name"]["Value"].as_str()?.into();
        Some(Assignment { name, index: self.index(node)?, appends: node["Append"] == true, value })
    }

    fn index(&mut self, node: &Value) -> Option<Option<Word>> {
        node.get("Index").map_or(Some(None), |index| self.verbatim(index).map(Some))
    }
}
