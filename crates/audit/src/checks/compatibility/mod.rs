mod both_eras;
mod cimd;
mod deprecated_features;
mod host_matrix;
mod http_sse;
mod three_hosts;

pub(super) const AREA: super::Area = super::Area {
    title: "Compatibility",
    checks: &[
        both_eras::CHECK,
        deprecated_features::CHECK,
        http_sse::CHECK,
        cimd::CHECK,
        three_hosts::CHECK,
        host_matrix::CHECK,
    ],
};
