//! The requests about a buffer.

mod completion;
mod hints;
mod hover;
mod navigation;
mod runs;
mod typing;
mod values;

use std::sync::Arc;

use lsp_types::request::{Completion, GotoDefinition, HoverRequest, InlayHintRequest, References, Request};
use lsp_types::{InlayHintParams, Position, Range, ReferenceParams, TextDocumentPositionParams, Uri};
use serde_json::{Value as Json, from_value, json};

use crate::file::{File, Role};
use crate::project::{Snapshot, Snapshots, Superseded};

#[derive(Clone, Copy)]
pub enum Question {
    Hover(Position),
    Hints(Range),
    Definition(Position),
    References { position: Position, with_declaration: bool },
    Completion(Position),
}

impl Question {
    /// `None` if there is no such method.
    pub fn read(method: &str, params: Json) -> Option<serde_json::Result<(Uri, Question)>> {
        let at = |params, kind: fn(Position) -> Question| {
            from_value(params).map(|it: TextDocumentPositionParams| (it.text_document.uri, kind(it.position)))
        };
        Some(match method {
            HoverRequest::METHOD => at(params, Question::Hover),
            GotoDefinition::METHOD => at(params, Question::Definition),
            Completion::METHOD => at(params, Question::Completion),
            InlayHintRequest::METHOD => from_value(params)
                .map(|it: InlayHintParams| (it.text_document.uri, Question::Hints(it.range))),
            References::METHOD => from_value(params).map(|it: ReferenceParams| {
                let (place, with_declaration) = (it.text_document_position, it.context.include_declaration);
                (place.text_document.uri, Question::References { position: place.position, with_declaration })
            }),
            _ => return None,
        })
    }

    async fn put(self, file: &Arc<File>, snapshot: &Snapshot) -> Result<Json, Superseded> {
        let byte = |position| file.text.byte(position);
        Ok(match self {
            Question::Hover(position) => json!(hover::at(byte(position), file, snapshot).await?),
            Question::Hints(range) => json!(hints::within(file.text.bytes(range), file, snapshot).await?),
            Question::Definition(position) => {
                json!(navigation::definition(byte(position), file, snapshot).await?)
            }
            Question::References { position, with_declaration } => {
                json!(navigation::references(byte(position), with_declaration, file, snapshot).await?)
            }
            Question::Completion(position) => json!(completion::at(byte(position), file, snapshot).await?),
        })
    }
}

/// Answers from the first snapshot since `revision` that lasts long enough. `None` if the buffer changes first.
pub async fn answer(
    question: Question,
    file: Arc<File>,
    revision: u64,
    mut snapshots: Snapshots,
) -> Option<Json> {
    if matches!(file.role(), Role::Manifest | Role::Other) {
        return Some(Json::Null);
    }
    loop {
        let latest = snapshots.borrow_and_update().clone();
        if let Some(snapshot) = latest.filter(|snapshot| snapshot.revision >= revision) {
            // An editor asks for completions once, and filters them as the rest of the word is typed.
            let is_current = snapshot.buffers.get(&file.path).is_some_and(|it| Arc::ptr_eq(it, &file));
            if !is_current && !matches!(question, Question::Completion(_)) {
                return None;
            }
            if let Ok(result) = question.put(&file, &snapshot).await {
                return Some(result);
            }
        }
        snapshots.changed().await.ok()?;
    }
}
