mod annotations;
mod completions;
mod error_placement;
mod output_size;
mod prompt_arguments;
mod resource_errors;
mod same_lists;
mod tool_shape;
mod two_answers;

pub(super) const AREA: super::Area = super::Area {
    title: "Features",
    checks: &[
        tool_shape::CHECK,
        annotations::CHECK,
        two_answers::CHECK,
        error_placement::CHECK,
        output_size::CHECK,
        resource_errors::CHECK,
        prompt_arguments::CHECK,
        completions::CHECK,
        same_lists::CHECK,
    ],
};
