//! Data sources whose result is a function of their arguments. One more is a module, and a line in [`ALL`].

mod arguments;
mod iam_policy;

use nigari_host::{Diagnostic, Override, OverrideRequest, Overrides};
use nigari_model::{ResourceMode, without_default_host};

pub use self::iam_policy::merged_policy;

struct DataSource {
    provider: &'static str,
    type_name: &'static str,
    read: fn(&OverrideRequest<'_>) -> Reading<Override>,
}

const ALL: [DataSource; 1] =
    [DataSource { provider: "hashicorp/aws", type_name: "aws_iam_policy_document", read: iam_policy::read }];

type Reading<T> = Result<T, Stop>;

/// Why a data source gives no result.
enum Stop {
    /// We cannot tell what the provider makes of these arguments, so the data source stays unread.
    Undecided,
    /// The provider refuses them.
    Refused(Diagnostic),
}

/// Reads the data sources that are a function of their arguments, as their providers do:
/// `aws_iam_policy_document`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PureData;

impl PureData {
    /// All of them.
    pub fn new() -> PureData {
        PureData
    }
}

impl Overrides for PureData {
    fn serves(&self, mode: ResourceMode, type_name: &str) -> bool {
        mode == ResourceMode::Data && ALL.iter().any(|it| it.type_name == type_name)
    }

    fn resolve(&self, request: &OverrideRequest<'_>) -> Result<Option<Override>, Diagnostic> {
        let (address, provider) = (request.address(), request.provider().provider());
        let found = ALL.iter().find(|it| {
            (address.mode(), address.type_name()) == (ResourceMode::Data, it.type_name)
                && without_default_host(provider.source()) == Some(it.provider)
        });
        match found.map(|it| (it.read)(request)) {
            Some(Ok(result)) => Ok(Some(result)),
            Some(Err(Stop::Refused(diagnostic))) => Err(diagnostic),
            Some(Err(Stop::Undecided)) | None => Ok(None),
        }
    }
}
