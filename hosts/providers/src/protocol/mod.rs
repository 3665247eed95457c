//! The parts of plugin protocols 5 and 6 that a plan needs.
//!
//! The two versions differ in the names of their methods and in how they describe an attribute.
//! Fields that we neither send nor read are left out.

mod identity;
mod messages;
mod objects;
mod schema;

pub use identity::*;
pub use messages::*;
pub use objects::*;
pub use schema::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Five = 5,
    Six = 6,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    GetSchema,
    GetIdentitySchemas,
    ValidateProvider,
    ValidateManaged,
    ValidateData,
    ValidateEphemeral,
    Configure,
    Upgrade,
    UpgradeIdentity,
    Move,
    Refresh,
    Import,
    Plan,
    Read,
    Open,
    Renew,
    Close,
    CallFunction,
}

impl Version {
    pub fn from_number(number: u8) -> Option<Version> {
        [Version::Five, Version::Six].into_iter().find(|&version| version as u8 == number)
    }

    /// The gRPC path of a method.
    pub fn path(self, method: Method) -> &'static str {
        macro_rules! named {
            ($both:literal) => {
                named!($both, $both)
            };
            ($five:literal, $six:literal) => {
                match self {
                    Version::Five => concat!("/tfplugin5.Provider/", $five),
                    Version::Six => concat!("/tfplugin6.Provider/", $six),
                }
            };
        }
        match method {
            Method::GetSchema => named!("GetSchema", "GetProviderSchema"),
            Method::ValidateProvider => named!("PrepareProviderConfig", "ValidateProviderConfig"),
            Method::ValidateManaged => named!("ValidateResourceTypeConfig", "ValidateResourceConfig"),
            Method::ValidateData => named!("ValidateDataSourceConfig", "ValidateDataResourceConfig"),
            Method::ValidateEphemeral => named!("ValidateEphemeralResourceConfig"),
            Method::Configure => named!("Configure", "ConfigureProvider"),
            Method::GetIdentitySchemas => named!("GetResourceIdentitySchemas"),
            Method::Upgrade => named!("UpgradeResourceState"),
            Method::UpgradeIdentity => named!("UpgradeResourceIdentity"),
            Method::Move => named!("MoveResourceState"),
            Method::Refresh => named!("ReadResource"),
            Method::Import => named!("ImportResourceState"),
            Method::Plan => named!("PlanResourceChange"),
            Method::Read => named!("ReadDataSource"),
            Method::Open => named!("OpenEphemeralResource"),
            Method::Renew => named!("RenewEphemeralResource"),
            Method::Close => named!("CloseEphemeralResource"),
            Method::CallFunction => named!("CallFunction"),
        }
    }
}
