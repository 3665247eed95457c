//! The types whose providers are known to read files while they plan.

use crate::ResourceMode::{self, Data, Managed};

/// Each type, with an argument that holds a path, a list with paths in it, or a pattern.
pub const FILE_READERS: [(ResourceMode, &str, &str); 14] = [
    (Data, "archive_file", "source_dir"),
    (Data, "archive_file", "source_file"),
    (Data, "external", "program"),
    (Data, "helm_template", "chart"),
    (Data, "kubectl_filename_list", "pattern"),
    (Data, "kubectl_path_documents", "pattern"),
    (Data, "kustomization_build", "path"),
    (Data, "local_file", "filename"),
    (Data, "local_sensitive_file", "filename"),
    (Managed, "archive_file", "source_dir"),
    (Managed, "archive_file", "source_file"),
    (Managed, "google_storage_bucket_object", "source"),
    (Managed, "helm_release", "chart"),
    (Managed, "template_dir", "source_dir"),
];

/// Whether it writes a file, so that whatever is given its path may get other contents.
pub fn writes_file(mode: ResourceMode, type_name: &str) -> bool {
    type_name == "archive_file"
        || mode == Managed && matches!(type_name, "local_file" | "local_sensitive_file")
}
