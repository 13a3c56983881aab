mod cancellation;
mod declared_input;
mod listen;
mod mrtr_only;
mod no_early_effects;
mod progress;
mod request_state;
mod unattended_path;

pub(super) const AREA: super::Area = super::Area {
    title: "Interaction",
    checks: &[
        mrtr_only::CHECK,
        request_state::CHECK,
        declared_input::CHECK,
        no_early_effects::CHECK,
        unattended_path::CHECK,
        progress::CHECK,
        cancellation::CHECK,
        listen::CHECK,
    ],
};
