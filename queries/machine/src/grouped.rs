//! Many short lists in one allocation.

use std::marker::PhantomData;
use std::ops::Index;

use index_vec::Idx;

/// A list of values for each key.
#[derive(Debug)]
pub struct Grouped<K, V> {
    starts: Vec<u32>,
    values: Vec<V>,
    keys: PhantomData<K>,
}

impl<K: Idx, V: Copy> Grouped<K, V> {
    /// Sorts `pairs`, whose keys are below `key_count`, into lists that keep their order.
    pub fn new(key_count: usize, pairs: impl Iterator<Item = (K, V)> + Clone) -> Self {
        let mut starts = vec![0; key_count + 2];
        let mut filler = None;
        for (key, value) in pairs.clone() {
            starts[key.index() + 2] += 1;
            filler = Some(value);
        }
        for position in 1..starts.len() {
            starts[position] += starts[position - 1];
        }
        let mut values = filler.map_or(Vec::new(), |filler| vec![filler; starts[key_count + 1] as usize]);
        for (key, value) in pairs {
            let next = &mut starts[key.index() + 1];
            values[*next as usize] = value;
            *next += 1;
        }
        Grouped { starts, values, keys: PhantomData }
    }
}

impl<K, V> Default for Grouped<K, V> {
    fn default() -> Self {
        Grouped { starts: Vec::new(), values: Vec::new(), keys: PhantomData }
    }
}

impl<K: Idx, V> Index<K> for Grouped<K, V> {
    type Output = [V];

    fn index(&self, key: K) -> &[V] {
        &self.values[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}
