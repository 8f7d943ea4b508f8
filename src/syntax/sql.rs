//! What is typed into a database client, as tokens.
//!
//! Only sqlparser's tokenizer is used: its parser refuses much of what servers accept, and would double the binary.

use std::any::TypeId;

use sqlparser::dialect::{self, SnowflakeDialect};
use sqlparser::tokenizer::{self, Tokenizer};

use crate::text::Hole;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Postgres,
    Mysql,
    Sqlite,
    SqlServer,
    /// The JavaScript of MongoDB's shell, whose words, strings and comments are near enough.
    Mongo,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    /// A keyword, a bare name or a number.
    Word(String),
    QuotedName(String),
    String(String),
    /// One of `( ) { } , ; . = :`, or `?` for any other sign.
    Sign(char),
}

/// A stretch of the input, or one of the client's own commands.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Code(Vec<Token>),
    Connect(&'a str),
    Include(&'a str),
}

impl Token {
    /// Whether it is one of these keywords, which spaces separate.
    pub fn is(&self, keywords: &str) -> bool {
        matches!(self, Self::Word(word) if keywords.split(' ').any(|keyword| word.eq_ignore_ascii_case(keyword)))
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Word(text) | Self::QuotedName(text) | Self::String(text) => Some(text),
            Self::Sign(_) => None,
        }
    }
}

pub fn read(text: &str, dialect: Dialect) -> Vec<Piece<'_>> {
    let (mut pieces, mut code_start, mut line_start) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if let Some((name, argument)) = dialect.client_command(line.trim()) {
            pieces.push(Piece::Code(tokens(&text[code_start..line_start], dialect)));
            code_start = line_start + line.len();
            match name.to_ascii_lowercase().as_str() {
                r"\c" | r"\connect" | r"\u" | ".open" | "use" => pieces.push(Piece::Connect(argument)),
                r"\i" | r"\ir" | r"\include" | r"\." | "source" | ".read" | ":r" => {
                    pieces.push(Piece::Include(argument))
                }
                _ => {}
            }
        }
        line_start += line.len();
    }
    pieces.push(Piece::Code(tokens(&text[code_start..], dialect)));
    pieces
}

fn tokens(code: &str, dialect: Dialect) -> Vec<Token> {
    let mut found = Vec::new();
    // A client runs the statements that stand before a fault, and these are the tokens that are kept.
    let _ = Tokenizer::new(&dialect, code).tokenize_with_location_into_buf(&mut found);
    found.into_iter().filter_map(|token| lower(token.token)).collect()
}

fn lower(token: tokenizer::Token) -> Option<Token> {
    use tokenizer::Token as Raw;
    Some(match token {
        Raw::Whitespace(_) => return None,
        Raw::Word(word) if word.quote_style.is_some() => Token::QuotedName(word.value),
        Raw::Word(word) => Token::Word(word.value),
        Raw::Number(digits, _) => Token::Word(digits),
        Raw::DollarQuotedString(string) => Token::String(string.value),
        Raw::SingleQuotedString(text)
        | Raw::DoubleQuotedString(text)
        | Raw::NationalStringLiteral(text)
        | Raw::EscapedStringLiteral(text) => Token::String(text),
        Raw::LParen => Token::Sign('('),
        Raw::RParen => Token::Sign(')'),
        Raw::LBrace => Token::Sign('{'),
        Raw::RBrace => Token::Sign('}'),
        Raw::Comma => Token::Sign(','),
        Raw::SemiColon => Token::Sign(';'),
        Raw::Period => Token::Sign('.'),
        Raw::Eq => Token::Sign('='),
        Raw::Colon => Token::Sign(':'),
        _ => Token::Sign('?'),
    })
}

impl Dialect {
    /// The name and first argument of a line that the client reads itself.
    fn client_command(self, line: &str) -> Option<(&str, &str)> {
        let mut words = line.split_whitespace();
        let name = words.next()?;
        let starts_with = |sign| name.strip_prefix(sign).is_some_and(|rest| rest.starts_with(char::is_lowercase));
        let is_command = match self {
            // `\gexec` belongs to the query before it, whose rows it runs.
            Self::Postgres => starts_with('\\') && name != r"\gexec",
            Self::Mysql => name.starts_with('\\') || name.eq_ignore_ascii_case("source"),
            Self::Sqlite => starts_with('.'),
            Self::SqlServer => starts_with(':') || name.eq_ignore_ascii_case("go"),
            Self::Mongo => name == "use" && words.clone().count() == 1,
        };
        let argument = words.find(|word| !word.starts_with('-')).unwrap_or_default();
        is_command.then(|| (name, argument.trim_matches(['\'', '"', ';'])))
    }
}

impl dialect::Dialect for Dialect {
    /// The tokenizer reads `//` as a comment for Snowflake alone.
    fn dialect(&self) -> TypeId {
        if *self == Self::Mongo { TypeId::of::<SnowflakeDialect>() } else { TypeId::of::<Self>() }
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic()
            || character == '_'
            || Hole::of(character).is_some()
            || matches!((self, character), (Self::SqlServer, '#' | '@') | (Self::Mongo, '$'))
    }

    fn is_identifier_part(&self, character: char) -> bool {
        self.is_identifier_start(character) || character.is_ascii_digit()
    }

    fn is_delimited_identifier_start(&self, character: char) -> bool {
        match character {
            '`' => *self != Self::Postgres,
            '"' => !matches!(self, Self::Mysql | Self::Mongo),
            '[' => matches!(self, Self::Sqlite | Self::SqlServer),
            _ => false,
        }
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        matches!(self, Self::Mysql | Self::Mongo)
    }

    fn requires_single_line_comment_whitespace(&self) -> bool {
        matches!(self, Self::Mysql | Self::Mongo)
    }

    fn supports_hash_comment(&self) -> bool {
        *self == Self::Mysql
    }

    fn supports_multiline_comment_hints(&self) -> bool {
        *self == Self::Mysql
    }

    fn supports_nested_comments(&self) -> bool {
        matches!(self, Self::Postgres | Self::SqlServer)
    }

    fn supports_string_escape_constant(&self) -> bool {
        *self == Self::Postgres
    }

    fn supports_copy_from_stdin_data(&self) -> bool {
        *self == Self::Postgres
    }

    fn supports_dollar_placeholder(&self) -> bool {
        *self != Self::Postgres
    }
}
