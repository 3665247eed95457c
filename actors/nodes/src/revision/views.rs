//! Frames with today's code.
//!
//! Groups and answers outlast an edit, and so do the frames in them. Such a **stored** frame keeps the code that its
//! module had when its nodes were numbered, which serves for names and numbers alone. A pass gets a **view**: the
//! same frame with the code as it is now. No view is stored, so no version of the code between the two is kept.

use std::sync::Arc;

use nigari_runtime::NodeId;

use crate::{Frame, Group, Loaded, Member, Node};

impl Loaded {
    /// Whether its nodes may have answers from before an edit.
    pub fn is_revised(&self) -> bool {
        self.root.is_view()
    }

    /// What to evaluate in, for a frame that an answer has given.
    pub fn current(&self, frame: &Arc<Frame>) -> Arc<Frame> {
        match frame.caller() {
            _ if !self.is_revised() || frame.is_view() => frame.clone(),
            None if !frame.is_hypothetical() => self.root.clone(),
            caller => {
                let tree = self.modules[&frame.tree.id].tree.clone();
                Arc::new(frame.view(tree, caller.map(|caller| self.current(caller))))
            }
        }
    }

    /// The view that a node needs, if it needs one.
    pub(crate) fn view_for(&self, node: Node<'_>) -> Option<Arc<Frame>> {
        self.is_revised().then_some(())?;
        let frame = if let Node::ModuleInstance(frame) = node { frame } else { node.declaration()?.0 };
        (!frame.is_view()).then(|| self.current(frame))
    }

    /// A group that gives this one of its nodes with today's code.
    pub fn current_group(&self, group: Arc<Group>, node: NodeId) -> Arc<Group> {
        match self.view_for(group.node(node)) {
            Some(frame) => Arc::new(Group::Viewed(group, frame)),
            None => group,
        }
    }
}

impl<'a> Node<'a> {
    pub(crate) fn in_frame(self, frame: &'a Arc<Frame>) -> Node<'a> {
        match self {
            Node::Declared(_, owner) => Node::Declared(frame, owner),
            Node::ResourceInstance(member) => Node::ResourceInstance(Member { frame, ..member }),
            Node::ProviderInstance(member) => Node::ProviderInstance(Member { frame, ..member }),
            Node::ModuleInstance(_) => Node::ModuleInstance(frame),
            Node::Standalone(_) => self,
        }
    }
}
