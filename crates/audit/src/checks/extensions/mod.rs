mod apps;
mod auth_extensions;
mod extension_negotiation;
mod skills;
mod tasks;
mod vendor_meta;

pub(super) const AREA: super::Area = super::Area {
    title: "Extensions",
    checks: &[
        extension_negotiation::CHECK,
        apps::CHECK,
        tasks::CHECK,
        skills::CHECK,
        auth_extensions::CHECK,
        vendor_meta::CHECK,
    ],
};
