//! Files in native syntax. The grammar reads statements in batches, and blocks are nested here, so that
//! reading can start again at any line.

use std::collections::HashSet;
use std::mem;

use pest::Parser;

use crate::build::Builder;
use crate::error::{Depth, MAX_ERRORS};
use crate::explain::explain;
use crate::grammar::{Grammar, Pair, Rule, children, failure_position, range, significant};
use crate::quick::{Quick, Words};
use crate::recovery::resume;
use crate::scanner::{Scanner, Stop};
use crate::source::Source;
use crate::{Attribute, Block, Body, ErrorKind, Expr, ExprKind, Name, Span, SyntaxError};

/// Enough text to outweigh the cost of starting pest, and little enough that its pairs stay in the cache.
const BATCH_BYTES: usize = 4096;

/// Recovery may go back over as much as the file holds, and this much more.
const SPARE_REREAD_BYTES: usize = 1 << 16;

/// Up to this many arguments, comparing them all is quicker than hashing.
const FEW_ARGUMENTS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    pub body: Body,
    /// In source order.
    pub errors: Vec<SyntaxError>,
    /// The text that is not in `body` because of an error.
    pub skipped: Vec<Span>,
}

/// Parses a file, keeping all that its mistakes leave readable.
pub fn parse_body(text: &str, max_depth: usize) -> Parsed {
    let quickly =
        |source| Quick::new(source, Depth::new(max_depth), &mut Words::for_text(text.len())).whole_body();
    match Source::file(text).ok().and_then(quickly) {
        Some(body) => Parsed { body, ..Parsed::default() },
        None => by_grammar(text, Source::file(text), max_depth),
    }
}

pub(crate) fn by_grammar(text: &str, source: Result<Source<'_>, SyntaxError>, max_depth: usize) -> Parsed {
    let source = match source {
        Ok(source) => source,
        Err(error) => return Parsed { errors: vec![error], ..Parsed::default() },
    };
    let depth = Depth::new(max_depth);
    let mut reader = Reader {
        text,
        source,
        depth,
        parsed: Parsed::default(),
        open: Vec::new(),
        lost_track: false,
        recoveries: 0,
        reread: 0,
    };
    let mut position = 0;
    let max_reread = text.len() + SPARE_REREAD_BYTES;
    while position < source.text.len() && reader.recoveries < MAX_ERRORS && reader.reread < max_reread {
        position = reader.batch(position);
    }
    if position < source.text.len() {
        reader.parsed.skipped.push(source.span(position..source.text.len()));
        reader.lost_track = true;
    }
    reader.finish()
}

struct Reader<'a> {
    /// The file with its byte order mark, which is what spans index.
    text: &'a str,
    source: Source<'a>,
    depth: Depth,
    /// Its body is that of the innermost open block.
    parsed: Parsed,
    open: Vec<OpenBlock>,
    /// A mistake may have hidden a brace, so unmatched braces are not reported.
    lost_track: bool,
    recoveries: usize,
    /// The bytes that recovery has gone back over.
    reread: usize,
}

struct OpenBlock {
    /// The kind and the labels, or nothing if the block is to be dropped.
    header: Option<(Name, Vec<Name>)>,
    start: Span,
    brace: Span,
    outer: Body,
}

impl Reader<'_> {
    /// Reads some statements, and gives the position after them.
    fn batch(&mut self, start: usize) -> usize {
        let rest = self.source.slice(start..self.source.text.len());
        let mut scanner = Scanner::new(rest.text, self.depth.remaining());
        let mut length = 0;
        while length < BATCH_BYTES.min(rest.text.len()) {
            length = match scanner.statement() {
                Stop::Complete => scanner.position,
                // The grammar fails no later than where the scanner stopped.
                Stop::Unclosed | Stop::Mismatch => rest.text.len(),
                Stop::TooDeep if length > 0 => break,
                Stop::TooDeep => {
                    self.report(self.depth.exceeded(rest.span_at(scanner.position)));
                    let indentation = rest.text.len() - rest.text.trim_ascii_start().len();
                    return self.recover(start + indentation, start + scanner.position);
                }
            };
        }
        let batch = rest.slice(0..length);
        let pairs = match Grammar::parse(Rule::statements, batch.text) {
            Ok(pairs) => pairs,
            Err(failure) => {
                self.report(explain(&failure, Rule::statement, batch, self.depth));
                self.parsed.skipped.push(rest.whole());
                self.lost_track = true;
                return self.source.text.len();
            }
        };
        let mut read = 0;
        for pair in significant(pairs) {
            match pair.as_rule() {
                Rule::item => self.item(batch, children(pair)),
                Rule::close_brace => self.close(batch.span(range(&pair))),
                _ => read = range(&pair).start,
            }
        }
        if read == length {
            return start + length;
        }
        let faulty = batch.slice(read..length);
        let mut mistake = start + read;
        if let Err(failure) = Grammar::parse(Rule::statement, faulty.text) {
            mistake += failure_position(&failure);
            self.report(explain(&failure, Rule::statement, faulty, self.depth));
        }
        self.recover(start + read, mistake)
    }

    /// Adds an argument, opens a block, or does both and closes the block again.
    fn item<'p>(&mut self, source: Source<'_>, mut pairs: impl Iterator<Item = Pair<'p>>) {
        let builder = Builder::new(source, self.depth.inside(self.open.len()));
        let Some(first) = pairs.next() else { return };
        let name = builder.name(&first);
        let mut labels = Ok(Vec::new());
        while let Some(pair) = pairs.next() {
            let span = builder.span(&pair);
            match pair.as_rule() {
                Rule::line_expression => {
                    let value = builder.expression(pair).unwrap_or_else(|error| {
                        self.report(error);
                        self.parsed.skipped.push(span);
                        Expr { kind: ExprKind::Invalid, span }
                    });
                    self.parsed.body.attributes.push(Attribute { name, value });
                    break;
                }
                Rule::assigns => {
                    let value = Expr {
                        kind: ExprKind::Invalid,
                        span: source.span(range(&pair).end..source.text.trim_end().len()),
                    };
                    self.parsed.body.attributes.push(Attribute { name, value });
                    break;
                }
                Rule::open_brace => {
                    let start = name.span;
                    let header = labels.map_err(|error| self.report(error)).ok().map(|labels| (name, labels));
                    self.open(header, start, span);
                    return self.one_line_body(source, pairs.collect());
                }
                _ => {
                    labels = labels.and_then(|mut labels| {
                        labels.push(builder.label(pair)?);
                        Ok(labels)
                    });
                }
            }
        }
    }

    fn one_line_body(&mut self, source: Source<'_>, mut pairs: Vec<Pair<'_>>) {
        let brace = pairs.pop_if(|pair| pair.as_rule() == Rule::close_brace);
        self.item(source, pairs.into_iter());
        if let Some(brace) = brace {
            self.close(source.span(range(&brace)));
        }
    }

    fn open(&mut self, mut header: Option<(Name, Vec<Name>)>, start: Span, brace: Span) {
        if let Err(error) = self.depth.check(self.open.len() + 1, brace) {
            self.report(error);
            header = None;
        }
        self.open.push(OpenBlock { header, start, brace, outer: mem::take(&mut self.parsed.body) });
    }

    fn close(&mut self, end: Span) {
        self.drop_repeated_arguments();
        let Some(OpenBlock { header, start, brace, outer }) = self.open.pop() else {
            if !self.lost_track {
                self.report(SyntaxError::new(
                    "Unmatched brace",
                    "No block is open for this `}` to close.",
                    end,
                ));
            }
            return self.parsed.skipped.push(end);
        };
        let mut body = Body { span: brace.to(end), ..mem::replace(&mut self.parsed.body, outer) };
        // Most lists in a tree are short, and their spare room would be half of its memory.
        body.attributes.shrink_to_fit();
        match header {
            Some((kind, labels)) => {
                let header = labels.last().map_or(start, |last| start.to(last.span));
                self.parsed.body.blocks.push(Block { kind, labels, header, body });
            }
            None => {
                let inside =
                    self.parsed.skipped.iter().rev().take_while(|span| span.start >= start.start).count();
                self.parsed.skipped.truncate(self.parsed.skipped.len() - inside);
                self.parsed.skipped.push(start.to(end));
            }
        }
    }

    /// Keeps what it can of the faulty statement at `start`, and gives the position after it.
    fn recover(&mut self, start: usize, mistake: usize) -> usize {
        self.recoveries += 1;
        let resumption = resume(self.source.text, start, mistake);
        self.reread += mistake.saturating_sub(resumption.position);
        let statement = self.source.slice(start..resumption.position);
        let span = statement.span(0..statement.text.trim_end().len());
        let mut block_braces = resumption.block_braces;
        if statement.text.starts_with('}') && !resumption.is_guess {
            self.close(statement.span(0..1));
            block_braces += 1;
        }
        let outer = self.open.len();
        let mut kept = 0;
        if let Ok(pairs) = Grammar::parse(Rule::statement_start, statement.text) {
            kept = pairs.clone().last().map_or(0, |last| range(&last).end);
            self.item(statement, significant(pairs));
        }
        self.lost_track |= resumption.is_guess || kept == 0;
        let dropped = Span { start: statement.span(kept..kept).start.min(span.end), end: span.end };
        if dropped.start < dropped.end {
            self.parsed.skipped.push(dropped);
        }
        let wanted = outer.saturating_add_signed(block_braces.min(1));
        if self.open.len() < wanted {
            self.open(None, span, span);
        }
        while self.open.len() > wanted {
            self.close(span);
        }
        resumption.position
    }

    fn drop_repeated_arguments(&mut self) {
        let repeats = repeats(&self.parsed.body.attributes);
        if repeats.is_empty() {
            return;
        }
        for (index, attribute) in mem::take(&mut self.parsed.body.attributes).into_iter().enumerate() {
            if repeats.binary_search(&index).is_ok() {
                self.report(repeated_argument(&attribute.name));
                self.parsed.skipped.push(attribute.name.span.to(attribute.value.span));
            } else {
                self.parsed.body.attributes.push(attribute);
            }
        }
    }

    /// Mistakes inside a block that is too deep add nothing to the error for that block.
    fn report(&mut self, error: SyntaxError) {
        if self.parsed.errors.len() < MAX_ERRORS && self.open.len() <= self.depth.remaining() {
            self.parsed.errors.push(error);
        }
    }

    fn finish(mut self) -> Parsed {
        let end = self.source.span_at(self.source.text.len());
        if let Some(innermost) = self.open.last().filter(|_| !self.lost_track) {
            self.report(SyntaxError::new(
                "Unclosed block",
                "This `{` has no `}` to match it.",
                innermost.brace,
            ));
        }
        while !self.open.is_empty() {
            // Blocks in the first column were most likely meant to follow the unclosed block.
            let text = self.text;
            let is_unindented = |block: &mut Block| text[..block.header.start as usize].ends_with('\n');
            let following: Vec<_> = if self.open.len() == 1 {
                self.parsed.body.blocks.extract_if(.., is_unindented).collect()
            } else {
                Vec::new()
            };
            self.close(end);
            self.parsed.body.blocks.extend(following);
        }
        self.drop_repeated_arguments();
        self.parsed.body.span = Span { start: 0, end: end.end };
        self.parsed.errors.sort_by_key(|error| error.span.start);
        self.parsed.skipped.sort_by_key(|span| span.start);
        self.parsed
    }
}

/// The positions of the arguments whose names come earlier too.
pub(crate) fn repeats(attributes: &[Attribute]) -> Vec<usize> {
    let name = |index: usize| attributes[index].name.text.as_str();
    let all = 0..attributes.len();
    if attributes.len() <= FEW_ARGUMENTS {
        return all.filter(|&index| (0..index).any(|earlier| name(earlier) == name(index))).collect();
    }
    let mut seen = HashSet::with_capacity(attributes.len());
    all.filter(|&index| !seen.insert(name(index))).collect()
}

pub(crate) fn repeated_argument(name: &Name) -> SyntaxError {
    let detail = format!("`{}` is already set above. An argument takes one value.", name.text);
    SyntaxError::new("Argument set twice", detail, name.span).of_kind(ErrorKind::RepeatedArgument)
}
