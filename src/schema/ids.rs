//! Typed indices into a [`Schema`](super::Schema).

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident => $table:ident: $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// Every id of this kind in a schema, in order.
            pub fn all(schema: &super::Schema) -> impl DoubleEndedIterator<Item = Self> + Clone + use<> {
                (0..schema.$table.len()).map(Self::new)
            }
        }

        impl std::ops::Index<$name> for super::Schema {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for super::Schema {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

impl TypeId {
    /// The built-in `number`, which every schema has first.
    pub const NUMBER: Self = Self(0);
}

ids! {
    DomainId => domains: super::Domain;
    /// An intent, or a frame that only fills slots.
    IntentId => intents: super::Intent;
    BlockId => blocks: super::Block;
    PatternId => patterns: super::Pattern;
    RuleId => rules: super::Rule;
    TypeId => types: super::Type;
    /// A slot's name, shared by every intent that has a slot of that name.
    SlotId => slots: crate::Name;
    CatalogId => catalogs: super::CatalogHeader;
}
