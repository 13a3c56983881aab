mod confirm_destructive;
mod findable;
mod first_sentence;
mod name_pattern;
mod near_miss;
mod next_step;
mod slow_is_task;
mod token_cost;
mod versioned_text;

pub(super) const AREA: super::Area = super::Area {
    title: "Design for agents",
    checks: &[
        token_cost::CHECK,
        first_sentence::CHECK,
        name_pattern::CHECK,
        confirm_destructive::CHECK,
        next_step::CHECK,
        slow_is_task::CHECK,
        versioned_text::CHECK,
        near_miss::CHECK,
        findable::CHECK,
    ],
};
