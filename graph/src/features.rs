//! Structs of named numbers, which serve both as features and as their weights.

/// Declares a struct of `f32` fields, with `dot`, `NAMES` and `values`. In JSON, a field that is left out is 0.
#[macro_export]
macro_rules! features {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: f32,)*
        }

        impl $name {
            /// The names of the fields, in order.
            pub const NAMES: &[&str] = &[$(stringify!($field)),*];

            /// The sum of each field times its weight.
            pub fn dot(&self, weights: &Self) -> f32 {
                0.0 $(+ self.$field * weights.$field)*
            }

            /// The fields, in order.
            pub fn values(&self) -> Vec<f32> {
                vec![$(self.$field),*]
            }
        }
    };
}
