//! The disk, as far as the user lets the server read it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_api::editing::overlaid;
use nigari_api::{ConfinedFiles, DiskFiles, Files};

use crate::file::File;

#[derive(Clone)]
pub struct Disk {
    pub files: Arc<dyn Files>,
    /// The real folder that it is confined to.
    bound: Option<PathBuf>,
}

impl Disk {
    pub fn whole() -> Disk {
        Disk { files: Arc::new(DiskFiles::default()), bound: None }
    }

    pub fn within(folder: &Path) -> io::Result<Disk> {
        Ok(Disk { files: Arc::new(ConfinedFiles::new(folder)?), bound: Some(folder.canonicalize()?) })
    }

    pub fn admits(&self, file: &File) -> bool {
        self.bound
            .as_ref()
            .is_none_or(|bound| file.path.starts_with(bound) && file.real_path.starts_with(bound))
    }

    /// As much of a real folder as may be searched.
    pub fn part_of<'a>(&'a self, folder: &'a Path) -> &'a Path {
        self.bound.as_deref().filter(|bound| bound.starts_with(folder)).unwrap_or(folder)
    }

    /// With these buffers lying over it.
    pub fn under<'a>(&self, buffers: impl IntoIterator<Item = &'a Arc<File>>) -> Arc<dyn Files> {
        let both_names = |file: &Arc<File>| {
            [&file.path, &file.real_path].map(|path| (path.clone(), file.text.as_str().into()))
        };
        overlaid(self.files.clone(), buffers.into_iter().flat_map(both_names))
    }
}
