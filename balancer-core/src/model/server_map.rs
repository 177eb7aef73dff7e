use super::ids::{IdMap, ServerId};

/// There is a slot for every server if at least one in this many has a value.
const DENSE: usize = 16;

/// A number for each server, which is 0 for most servers or for few.
#[derive(Debug, Clone)]
pub(crate) enum ServerMap<T = f32> {
    Dense(Vec<T>),
    Sparse(IdMap<ServerId, T>),
}

impl<T: Copy + Default + PartialEq + std::ops::AddAssign> ServerMap<T> {
    /// All zeros, of which about `expected` will change.
    pub(crate) fn new(servers: usize, expected: usize) -> Self {
        if expected * DENSE >= servers {
            Self::Dense(vec![T::default(); servers])
        } else {
            Self::Sparse(IdMap::default())
        }
    }

    /// All zeros, in the same form.
    pub(crate) fn emptied(&self) -> Self {
        match self {
            Self::Dense(values) => Self::Dense(vec![T::default(); values.len()]),
            Self::Sparse(_) => Self::Sparse(IdMap::default()),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, server: ServerId) -> T {
        match self {
            Self::Dense(values) => values[server],
            Self::Sparse(values) => values.get(&server).copied().unwrap_or_default(),
        }
    }

    /// The servers whose number is not 0.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ServerId, T)> {
        let (dense, sparse) = match self {
            Self::Dense(values) => (&values[..], None),
            Self::Sparse(values) => (&[][..], Some(values)),
        };
        let dense = dense.iter().enumerate().map(|(index, &value)| (ServerId::new(index), value));
        let sparse = sparse.into_iter().flatten().map(|(&server, &value)| (server, value));
        dense.chain(sparse).filter(|&(_, value)| value != T::default())
    }

    #[inline]
    pub(crate) fn add(&mut self, server: ServerId, amount: T) {
        match self {
            Self::Dense(values) => values[server] += amount,
            Self::Sparse(values) => {
                let value = values.entry(server).or_default();
                *value += amount;
                if *value == T::default() {
                    values.remove(&server);
                }
            }
        }
    }
}
