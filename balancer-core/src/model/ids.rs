use std::{
    num::NonZeroU32,
    ops::{Index, IndexMut},
};

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident,)*) => {$(
        $(#[$doc])*
        // Stored plus one, so that an `Option` of it takes four bytes too.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// Its number, from 0. A `Vec` can also be indexed by the id itself.
            #[inline]
            $visibility const fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl<T> Index<$name> for Vec<T> {
            type Output = T;

            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$name> for Vec<T> {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    )*};
}

ids! {
    /// A region of one [`Cluster`](crate::Cluster). The ids are not in the snapshot's order.
    pub RegionId,
    /// A server, in the snapshot's order.
    pub ServerId,
    /// A table.
    pub TableId,
    /// A machine with one or more servers.
    pub HostId,
    /// A rack.
    pub RackId,
    /// A kind of load.
    pub LoadId,
    /// A server group.
    pub(crate) GroupId,
    /// The replicas of one region.
    pub(crate) SetId,
    /// Regions that the same rules confine.
    pub(crate) ClassId,
    /// The servers that some regions may use.
    pub(crate) PoolId,
    /// Regions that a cap counts together.
    pub(crate) UnitId,
}

/// For keys that are ids. The fixed seed keeps iteration, and so every sum, repeatable.
pub(crate) type IdMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
