mod header_params;
mod http_headers;
mod http_stateless;
mod local_origin;
mod stdio_clean;

pub(super) const AREA: super::Area = super::Area {
    title: "Transport",
    checks: &[
        stdio_clean::CHECK,
        http_headers::CHECK,
        http_stateless::CHECK,
        header_params::CHECK,
        local_origin::CHECK,
    ],
};
