mod cache_hints;
mod discover;
mod instructions;
mod negotiation_errors;
mod per_request_meta;
mod result_type;
mod server_info;
mod stable_lists;

pub(super) const AREA: super::Area = super::Area {
    title: "Protocol core",
    checks: &[
        discover::CHECK,
        per_request_meta::CHECK,
        negotiation_errors::CHECK,
        server_info::CHECK,
        result_type::CHECK,
        cache_hints::CHECK,
        stable_lists::CHECK,
        instructions::CHECK,
    ],
};
