//! The files that `--mock` names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari::DiskFiles;
use nigari::mocks::Mocks;
use nigari_model::Code;

use super::failure::{Failure, about};

/// All of them as one, in which the later win. `None` if there are none.
pub fn read(paths: &[PathBuf]) -> Result<Option<Arc<Mocks>>, Failure> {
    let mut all = Mocks::new();
    for path in paths {
        let text = std::fs::read_to_string(path).map_err(about(Code::CannotReadMocks, path))?;
        let mocks = Mocks::parse(&path.to_string_lossy(), &text);
        let whole = mocks.and_then(|mocks| mocks.with_sources(&DiskFiles::default(), Path::new(".")));
        all = all.and(whole.map_err(Failure::Several)?);
    }
    Ok((!paths.is_empty()).then(|| Arc::new(all)))
}
