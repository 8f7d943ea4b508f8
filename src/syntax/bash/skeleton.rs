//! Has tree-sitter parse the compound commands among a list of tokens, and audits its tree.
//!
//! The skeleton of `for f in *.o; do rm "$f" 2>&1 | tail; done` is `for c; do c; done`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::lists::Join;
use super::scanner::{Scanned, Shared};
use super::tokens::{Closer, Divider, Opener, Prefix, Token};
use crate::world::Context;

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
    if !operators_have_commands(tokens) {
        return Ok(None);
    }
    // Nothing nests in most statements, and a process's first parse costs more than all the rest of judging them.
    if !tokens.iter().any(|token| matches!(token, Token::Open(_) | Token::Divide(_) | Token::Close(_))) {
        return Ok(Some(Vec::new()));
    }
    let Skeleton { text, pieces } = Skeleton::of(tokens);
    let to_tokens = |ends: &Vec<usize>| ends.iter().map(|&piece| pieces[piece].1).collect();
    if let Some(ends) = AUDITED.with_borrow(|audited| audited.get(&text).map(to_tokens)) {
        return Ok(Some(ends));
    }
    let ends = parse(&text, context).and_then(|tree| audit(&tree, &pieces, tokens));
    context.check_deadline()?;
    let found = ends.as_ref().map(to_tokens);
    AUDITED.with_borrow_mut(|audited| {
        let has_room = audited.len() < KEPT_SKELETONS && text.len() <= KEPT_SKELETON_BYTES;
        if has_room && let Some(ends) = ends {
            audited.insert(text, ends);
        }
    });
    Ok(found)
}

/// Whether a command follows each operator and prefix that needs one. The skeleton leaves those out.
fn operators_have_commands(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().all(|(place, token)| match (token, tokens.get(place + 1)) {
        (_, Some(Token::Command(_) | Token::Open(_))) => true,
        (Token::Prefix(Prefix::Function(_) | Prefix::Coprocess), _) => false,
        (Token::Join(Join::And | Join::Or | Join::Pipe), next) => matches!(next, Some(Token::Prefix(_))),
        _ => true,
    })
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

struct Skeleton {
    text: String,
    /// Where each token that the tree must show starts in the text, and which token it is.
    pieces: Vec<(usize, usize)>,
}

impl Skeleton {
    /// A run of simple commands is one word, since tree-sitter needs 400 MB for a pipeline of 1 MiB.
    fn of(tokens: &[Token]) -> Self {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        let mut last = None::<&Token>;
        for (place, token) in tokens.iter().enumerate() {
            let spelling = spelling(token, tokens.get(place + 1));
            if spelling.is_empty() || matches!((last, token), (Some(Token::Command(_)), Token::Command(_))) {
                continue;
            }
            let is_separated = last.is_some_and(Token::ends_command) && spelling != ";;";
            text.push_str(if is_separated { "; " } else { " " });
            pieces.push((text.len(), place));
            text.push_str(spelling);
            last = Some(token);
        }
        Self { text, pieces }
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
