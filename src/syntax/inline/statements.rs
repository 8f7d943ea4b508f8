//! The statements that give names their values: imports, assignments and loops. Every branch is taken to run, unless
//! it tests one of Python's constant flags.

use super::expressions::{Code, HEADER_TOKENS, eat, items, split_before, split_body};
use super::machine::Machine;
use super::tokens::{Kind, Token};
use super::values::Value;
use crate::schema::Language;

impl<'a> Machine<'a> {
    pub fn block(&mut self, mut code: Code<'a>) {
        self.nested(|machine| {
            while let [first, rest @ ..] = code {
                match first.kind {
                    Kind::Sign(_) => code = rest,
                    _ => machine.statement(&mut code),
                }
            }
        });
    }

    /// Reads at least one token.
    fn statement(&mut self, code: &mut Code<'a>) {
        let [first, rest @ ..] = *code else { return };
        let after = match (first.name(), rest) {
            (Some("import"), [next, ..]) if next.group(b'(').is_none() => Some(self.import(rest)),
            (Some("from"), _) if self.language == Language::Python => Some(self.import_from(rest)),
            (Some("for" | "foreach"), _) => self.for_loop(rest),
            (Some("print" | "printf"), _) if self.language == Language::Awk => Some(self.print(first, rest)),
            (Some("if"), _) if let Some(after) = self.flag_test(rest) => Some(after),
            (Some("global" | "nonlocal"), _) if self.language == Language::Python => Some(self.share(rest)),
            (Some("return"), _) => Some(self.leave(rest)),
            (Some("const" | "let" | "var" | "my" | "our" | "local" | "with" | "else"), _) => Some(rest),
            (Some("if" | "elif" | "while" | "unless" | "try" | "and" | "or" | "not"), _) => Some(rest),
            _ => self.assignment(first, rest).or_else(|| self.python_assignment(code)),
        };
        if let Some(after) = after {
            *code = after;
            return;
        }
        let value = self.expression(code);
        self.read_from_command(&value, code);
        if let [keyword, name, rest @ ..] = *code
            && keyword.is("as")
        {
            self.bind(name, value);
            *code = rest;
        }
    }

    /// `if flag:` or `if not flag:`, where the flag is `True` or `False`. Returns the code that may run after it.
    fn flag_test(&mut self, mut code: Code<'a>) -> Option<Code<'a>> {
        if self.language != Language::Python {
            return None;
        }
        let negated = eat(&mut code, "not");
        let [flag, body, rest @ ..] = code else { return None };
        let (body, mut rest) = (body.group(b'{')?, rest);
        if self.get(flag.name()?).flag()? != negated {
            self.block(body);
            while let [_, keyword, clause @ ..] = rest
                && (keyword.is("elif") || keyword.is("else"))
            {
                rest = split_before(clause, |token| token.is(";")).1;
            }
        }
        Some(rest)
    }

    /// `global a, b`: a flag that a function may change is no constant.
    fn share(&mut self, code: Code<'a>) -> Code<'a> {
        let (names, rest) = split_before(code, |token| token.is(";"));
        names.iter().filter_map(Token::name).for_each(|name| self.forget_flag(name));
        rest
    }

    fn leave(&mut self, code: Code<'a>) -> Code<'a> {
        let (value, rest) = self.right_side(code);
        let is_tuple = rest.first().is_some_and(|next| next.is(","));
        self.note_return(if is_tuple { Value::Unknown } else { value });
        rest
    }

    fn assignment(&mut self, target: &'a Token, code: Code<'a>) -> Option<Code<'a>> {
        let (value, rest) = match code {
            [sign, rest @ ..] if sign.is("=") => self.right_side(rest),
            [sign, rest @ ..] if sign.is("+=") => {
                let (value, rest) = self.right_side(rest);
                (self.get(target.name().unwrap_or_default()).plus(value), rest)
            }
            [dot, method, arguments, rest @ ..] if dot.is(".") => {
                let (name, arguments) = (target.name()?, arguments.group(b'(')?);
                let added = match method.name()? {
                    "append" | "push" => Value::List(self.list(arguments)),
                    "extend" => self.value(arguments),
                    _ => return None,
                };
                (self.get(name).plus(added), rest)
            }
            _ => return None,
        };
        self.bind(target, value);
        Some(rest)
    }

    /// `name: type = value` and `a, b = c, d`.
    fn python_assignment(&mut self, code: Code<'a>) -> Option<Code<'a>> {
        let is_candidate = self.language == Language::Python && code.get(1).is_some_and(|it| it.is(":") || it.is(","));
        let statement = code.iter().take_while(|token| is_candidate && !token.is(";"));
        let sign = statement.clone().take(HEADER_TOKENS).position(|token| token.is("="))?;
        let end = statement.count();
        let mut values = self.list(&code[sign + 1..end]);
        if code[1].is(",") && values.len() == 1 {
            values = values.remove(0).into_items();
        }
        self.bind_each(&code[..if code[1].is(",") { sign } else { 1 }], values);
        Some(&code[end..])
    }

    /// The value is known only if the statement ends with it, unlike `a or b`.
    fn right_side(&mut self, mut code: Code<'a>) -> (Value, Code<'a>) {
        let line = code.first().map(|token| token.line);
        let value = self.conditional(&mut code);
        let ends = |next: &Token| next.is(";") || next.is(",") || (next.name().is_some() && Some(next.line) != line);
        let starts_line = |next: &Token| matches!(next.kind, Kind::Group(..));
        (if code.first().is_none_or(|next| ends(next) || starts_line(next)) { value } else { Value::Unknown }, code)
    }

    /// Gives a value to a name, or its members to the names in a pattern such as `{ a, b: c }` or `(a, b)`.
    fn bind(&mut self, target: &'a Token, value: Value) {
        match &target.kind {
            Kind::Name(name) => self.set(name, value),
            Kind::Group(b'{', fields) => {
                for field in items(fields) {
                    if let (Some(key), Some(name)) = (field[0].name(), field.last().and_then(Token::name)) {
                        let whole = self.copy(Some(&value));
                        self.set(name, self.member(whole, key));
                    }
                }
            }
            Kind::Group(_, names) => self.bind_each(names, value.into_items()),
            Kind::Text(_) | Kind::Sign(_) => {}
        }
    }

    /// Also gives a function's parameters their arguments, named arguments or defaults.
    pub fn bind_each(&mut self, names: Code<'a>, mut values: Vec<Value>) {
        let named = values.pop_if(|last| self.language == Language::Python && matches!(last, Value::Map(_)));
        let mut values = values.into_iter();
        for item in items(names) {
            match item {
                [spread, name] if spread.is("*") || spread.is("...") => {
                    self.bind(name, Value::List(values.by_ref().collect()));
                }
                [.., name] if item[0].is("*") => self.bind(name, Value::Unknown),
                [name, more @ ..] => {
                    let given = values.next().or_else(|| Some(self.copy(Some(named.as_ref()?.get(name.name()?)?))));
                    let default = more.splitn(2, |token| token.is("=")).nth(1);
                    let value = given.or_else(|| Some(self.value(default?))).unwrap_or_default();
                    self.bind(name, value);
                }
                [] => {}
            }
        }
    }

    /// Python's `import a as b, c`, and Node's `import a, { b as c } from 'd'`.
    fn import(&mut self, code: Code<'a>) -> Code<'a> {
        let (names, rest) = split_before(code, |token| token.is(";") || matches!(token.kind, Kind::Text(_)));
        match (names, rest.first().map(|token| &token.kind)) {
            ([names @ .., _from], Some(Kind::Text(module))) => {
                let module = Value::Name(self.library.module(module).into());
                for target in items(names).filter_map(<[Token]>::last) {
                    let module = self.copy(Some(&module));
                    self.bind(target, module);
                }
            }
            _ => {
                for item in items(names) {
                    if let [path @ .., keyword, alias] = item
                        && keyword.is("as")
                    {
                        self.bind(alias, Value::Name(dotted(path)));
                    }
                }
            }
        }
        rest
    }

    fn import_from(&mut self, code: Code<'a>) -> Code<'a> {
        let (statement, rest) = split_before(code, |token| token.is(";"));
        let mut halves = statement.splitn(2, |token| token.is("import"));
        let (Some(module), Some(names)) = (halves.next().map(dotted), halves.next()) else { return rest };
        let module = self.library.module(&module).to_owned();
        for item in items(names.first().and_then(|token| token.group(b'(')).unwrap_or(names)) {
            match (item[0].name(), item.last()) {
                (Some(name), Some(alias)) => self.bind(alias, self.member(Value::Name(module.clone()), name)),
                _ if self.library.has_module(&module) && !self.open_modules.contains(&module) => {
                    self.open_modules.push(module.clone());
                }
                _ => {}
            }
        }
        rest
    }

    /// `for x in list: body`, `for (const x of list) body` and `for my $x (list) { body }`.
    fn for_loop(&mut self, mut code: Code<'a>) -> Option<Code<'a>> {
        eat(&mut code, "my");
        let (names, list, body, rest) = match (self.language, code) {
            (Language::Perl, [name, list, body, rest @ ..]) if name.name().is_some() && list.group(b'(').is_some() => {
                (&code[..1], &code[1..2], body.group(b'{')?, rest)
            }
            (Language::Node | Language::Php, [header, after @ ..]) => {
                let is_node = self.language == Language::Node;
                let mut halves = header.group(b'(')?.splitn(2, |token| token.is(if is_node { "of" } else { "as" }));
                let (left, right) = (halves.next()?, halves.next()?);
                let (name, list) = if is_node { (left.last()?, right) } else { (right.last()?, left) };
                let (body, rest) = split_body(after);
                (std::slice::from_ref(name), list, body, rest)
            }
            (Language::Python, _) => {
                let (statement, rest) = split_before(code, |token| token.is(";") || token.is("for"));
                let (body, header) = statement.split_last()?;
                let keyword = header.iter().position(|token| token.is("in"))?;
                (&header[..keyword], &header[keyword + 1..], body.group(b'{')?, rest)
            }
            _ => return None,
        };
        self.repeat(names, list, body);
        Some(rest)
    }

    pub fn repeat(&mut self, names: Code<'a>, list: Code<'a>, body: Code<'a>) {
        let turns = match self.value(list) {
            Value::List(items) if !items.is_empty() && self.may_repeat(body, items.len() - 1) => items,
            _ => vec![Value::Unknown],
        };
        for item in turns {
            // A test in the loop may spare any of a glob's matches.
            let item = if matches!(item, Value::Match(_)) && has_test(body) { Value::Unknown } else { item };
            match names {
                [name] => self.bind(name, item),
                _ => self.bind_each(names, item.into_items()),
            }
            self.block(body);
        }
    }
}

fn has_test(code: Code) -> bool {
    code.iter().any(|token| token.is("if") || token.group(b'{').is_some_and(has_test))
}

fn dotted(path: &[Token]) -> String {
    path.iter().filter_map(Token::name).collect::<Vec<_>>().join(".")
}
