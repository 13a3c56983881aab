mod handles;
mod honest_text;
mod input_validation;
mod resource_metadata;
mod scopes;
mod token_audience;
mod token_exchange;
mod untrusted_content;

pub(super) const AREA: super::Area = super::Area {
    title: "Security",
    checks: &[
        input_validation::CHECK,
        resource_metadata::CHECK,
        token_audience::CHECK,
        token_exchange::CHECK,
        scopes::CHECK,
        handles::CHECK,
        honest_text::CHECK,
        untrusted_content::CHECK,
    ],
};
