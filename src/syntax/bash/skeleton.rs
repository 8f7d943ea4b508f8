//! Has tree-sitter parse the grammar of a list of tokens, and audits its tree.
//!
//! The skeleton of `for f in *.o; do rm "$f" 2>&1 | tail; done` is `for c; do c| c; done`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::lists::Join;
use super::scanner::{Scanned, Shared};
use super::tokens::{Closer, Divider, Opener, Prefix, Token};
use crate::world::Context;

/// tree-sitter needs 400 MB for a 1 MiB pipeline, so past this many tokens a run of simple commands is one word.
const SPELLED_OUT_TOKENS: usize = 64;
const COMPOUNDS: [&str; 7] = [
    "subshell",
    "compound_statement",
    "if_statement",
    "while_statement",
    "for_statement",
    "c_style_for_statement",
    "case_statement",
];

/// Most statements have one of a few skeletons, so a thread remembers those that passed the audit, up to these limits.
const KEPT_SKELETONS: usize = 2000;
const KEPT_SKELETON_BYTES: usize = 200;

thread_local! {
    static AUDITED: RefCell<BTreeMap<String, Vec<usize>>> = const { RefCell::new(BTreeMap::new()) };
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar is built with the library");
        parser
    });
}

/// For each compound command, in the order in which they start, the place of its last token; or `None` if it lies in
/// a statement that is not valid. Each statement is parsed alone, so that a fault spoils no other.
pub fn compound_ends(tokens: &[Token], shared: &Shared) -> Scanned<Vec<Option<usize>>> {
    let mut ends = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let statement = first_statement(&tokens[start..]);
        if let Some(found) = read(statement, shared.context)? {
            ends.extend(found.into_iter().map(|end| Some(start + end)));
        } else {
            shared.is_faulty.set(true);
            ends.extend(statement.iter().filter(|token| matches!(token, Token::Open(_))).map(|_| None));
        }
        start += statement.len() + 1;
    }
    Ok(ends)
}

fn first_statement(tokens: &[Token]) -> &[Token] {
    let mut open = 0_usize;
    for (place, token) in tokens.iter().enumerate() {
        match token {
            Token::Join(Join::Then | Join::Background) if open == 0 => return &tokens[..place],
            Token::Open(_) if !token.opens_for_in_braces(tokens.get(place + 1)) => open += 1,
            Token::Close(_) => open = open.saturating_sub(1),
            _ => {}
        }
    }
    tokens
}

fn read(tokens: &[Token], context: &Context) -> Scanned<Option<Vec<usize>>> {
    if let [Token::Command(_), rest @ ..] = tokens
        && rest.iter().all(|token| matches!(token, Token::Redirect(_)))
    {
        return Ok(Some(Vec::new()));
    }
    let Some(Skeleton { text, pieces }) = Skeleton::of(tokens) else { return Ok(None) };
    let to_tokens = |ends: &Vec<usize>| ends.iter().map(|&piece| pieces[piece].1).collect();
    if let Some(ends) = AUDITED.with_borrow(|audited| audited.get(&text).map(to_tokens)) {
        return Ok(Some(ends));
    }
    let ends = parse(&text, context).and_then(|tree| audit(&tree, &pieces, tokens));
    context.check_deadline()?;
    let found = ends.as_ref().map(to_tokens);
    AUDITED.with_borrow_mut(|audited| {
        let is_kept = audited.len() < KEPT_SKELETONS && text.len() <= KEPT_SKELETON_BYTES;
        audited.extend(ends.filter(|_| is_kept).map(|ends| (text, ends)));
    });
    Ok(found)
}

/// Gives up at the deadline, and at an error, since recovering from errors is slow and of no use here.
fn parse(text: &str, context: &Context) -> Option<Tree> {
    let mut go_on = |state: &ParseState| {
        if state.has_error() || context.check_deadline().is_err() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut go_on);
    PARSER.with_borrow_mut(|parser| {
        let tree = parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options));
        parser.reset();
        tree
    })
}

#[derive(Default)]
struct Skeleton {
    text: String,
    /// Where each token that the tree must show starts in the text, and which token it is.
    pieces: Vec<(usize, usize)>,
}

impl Skeleton {
    /// Leaves out prefixes and redirects, which the grammar allows in too few places.
    fn of(tokens: &[Token]) -> Option<Self> {
        let is_abridged = tokens.len() > SPELLED_OUT_TOKENS;
        let mut skeleton = Self::default();
        let mut needs_separator = false;
        for (place, token) in tokens.iter().enumerate() {
            let next = tokens.get(place + 1);
            let starts_command = matches!(next, Some(Token::Command(_) | Token::Prefix(_) | Token::Open(_)));
            match token {
                Token::Prefix(Prefix::Function(_)) if !matches!(next, Some(Token::Open(_) | Token::Command(_))) => {
                    return None;
                }
                Token::Prefix(Prefix::Function(_) | Prefix::Coprocess)
                | Token::Join(Join::And | Join::Or | Join::Pipe)
                    if !starts_command =>
                {
                    return None;
                }
                Token::Join(join @ (Join::And | Join::Or | Join::Pipe)) if !is_abridged => {
                    skeleton.text.push_str(if *join == Join::Pipe { "|" } else { "&&" });
                    needs_separator = false;
                }
                Token::Join(_) | Token::Prefix(_) | Token::Redirect(_) => {}
                Token::Command(_) if is_abridged && skeleton.text.ends_with(" c") => {}
                _ => {
                    if needs_separator && !matches!(token, Token::Divide(Divider::ArmEnd(_))) {
                        skeleton.text.push(';');
                    }
                    skeleton.text.push(' ');
                    skeleton.pieces.push((skeleton.text.len(), place));
                    skeleton.text.push_str(spelling(token, next));
                    needs_separator = token.ends_command();
                }
            }
        }
        Some(skeleton)
    }
}

/// Every piece must be a leaf in its turn, every command a node of its own, and every opener start a compound command.
/// Returns the last piece of each of those.
fn audit(tree: &Tree, pieces: &[(usize, usize)], tokens: &[Token]) -> Option<Vec<usize>> {
    if tree.root_node().has_error() {
        return None;
    }
    let mut ends = Vec::new();
    let mut unseen = pieces.iter().peekable();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let is_command = node.kind() == "command";
        match unseen.next_if(|&&(start, place)| start == node.start_byte() && shows(node, &tokens[place])) {
            Some(&(_, place)) if matches!(tokens[place], Token::Open(_)) => {
                ends.push(pieces.partition_point(|&(start, _)| start < node.end_byte()) - 1);
            }
            None if is_command => return None,
            _ => {}
        }
        if !is_command && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return unseen.next().is_none().then_some(ends);
            }
        }
    }
}

fn shows(node: Node, token: &Token) -> bool {
    match token {
        Token::Command(_) => node.kind() == "command" && node.byte_range().len() == 1,
        Token::Open(_) => COMPOUNDS.contains(&node.kind()),
        Token::Divide(Divider::Patterns(_)) => node.kind() == "case_item",
        _ => !node.is_named(),
    }
}

fn spelling(token: &Token, next: Option<&Token>) -> &'static str {
    match token {
        Token::Command(_) => "c",
        Token::Open(Opener::Brace) => "{",
        Token::Open(Opener::Parenthesis) => "(",
        Token::Open(Opener::If) => "if",
        Token::Open(Opener::While | Opener::Until) => "while",
        // The grammar allows a body in braces only after this kind of `for`.
        _ if token.opens_for_in_braces(next) => "for((;;))",
        Token::Open(Opener::For(..) | Opener::Count(_)) => "for c;",
        Token::Open(Opener::Case(_)) => "case c in",
        Token::Divide(Divider::Then) => "then",
        Token::Divide(Divider::Elif) => "elif",
        Token::Divide(Divider::Else) => "else",
        Token::Divide(Divider::Do) => "do",
        Token::Divide(Divider::Patterns(_)) => "c)",
        Token::Divide(Divider::ArmEnd(_)) => ";;",
        Token::Close(Closer::Brace) => "}",
        Token::Close(Closer::Parenthesis) => ")",
        Token::Close(Closer::Fi) => "fi",
        Token::Close(Closer::Done) => "done",
        Token::Close(Closer::Esac) => "esac",
        Token::Join(_) | Token::Prefix(_) | Token::Redirect(_) => "",
    }
}
