//! The arguments of the built-in provisioners, and of `connection`.

use nigari_values::Type;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Text,
    Number,
    Bool,
    Texts,
    TextsByName,
}

pub(crate) struct FlatSchema {
    pub arguments: &'static [(&'static str, Kind)],
    pub required: Option<&'static str>,
    /// Exactly one of these must be set, unless there are none.
    pub alternatives: &'static [&'static str],
}

impl Kind {
    pub fn ty(self) -> Type {
        match self {
            Kind::Text => Type::String,
            Kind::Number => Type::Number,
            Kind::Bool => Type::Bool,
            Kind::Texts => Type::list(Type::String),
            Kind::TextsByName => Type::map(Type::String),
        }
    }
}

pub(crate) static PROVISIONERS: [(&str, FlatSchema); 3] = [
    (
        "local-exec",
        FlatSchema {
            arguments: &[
                ("command", Kind::Text),
                ("environment", Kind::TextsByName),
                ("interpreter", Kind::Texts),
                ("quiet", Kind::Bool),
                ("working_dir", Kind::Text),
            ],
            required: Some("command"),
            alternatives: &[],
        },
    ),
    (
        "remote-exec",
        FlatSchema {
            arguments: &[("inline", Kind::Texts), ("script", Kind::Text), ("scripts", Kind::Texts)],
            required: None,
            alternatives: &["inline", "script", "scripts"],
        },
    ),
    (
        "file",
        FlatSchema {
            arguments: &[("content", Kind::Text), ("destination", Kind::Text), ("source", Kind::Text)],
            required: Some("destination"),
            alternatives: &["source", "content"],
        },
    ),
];

pub(crate) static CONNECTION: FlatSchema = FlatSchema {
    arguments: &[
        ("agent", Kind::Bool),
        ("agent_identity", Kind::Text),
        ("bastion_certificate", Kind::Text),
        ("bastion_host", Kind::Text),
        ("bastion_host_key", Kind::Text),
        ("bastion_password", Kind::Text),
        ("bastion_port", Kind::Number),
        ("bastion_private_key", Kind::Text),
        ("bastion_user", Kind::Text),
        ("cacert", Kind::Text),
        ("certificate", Kind::Text),
        ("host", Kind::Text),
        ("host_key", Kind::Text),
        ("https", Kind::Bool),
        ("insecure", Kind::Bool),
        ("password", Kind::Text),
        ("port", Kind::Number),
        ("private_key", Kind::Text),
        ("proxy_host", Kind::Text),
        ("proxy_port", Kind::Number),
        ("proxy_scheme", Kind::Text),
        ("proxy_user_name", Kind::Text),
        ("proxy_user_password", Kind::Text),
        ("script_path", Kind::Text),
        ("target_platform", Kind::Text),
        ("timeout", Kind::Text),
        ("type", Kind::Text),
        ("use_ntlm", Kind::Bool),
        ("user", Kind::Text),
    ],
    required: Some("host"),
    alternatives: &[],
};
