//! Finds a model's weights in its safetensors file.

use bytes::Bytes;
use safetensors::{Dtype, SafeTensors};

pub struct Tensors<'a> {
    file: &'a Bytes,
    tensors: SafeTensors<'a>,
}

impl<'a> Tensors<'a> {
    pub fn new(file: &'a Bytes) -> Result<Self, String> {
        let tensors = SafeTensors::deserialize(file).map_err(|error| format!("the weights are damaged: {error}"))?;
        Ok(Self { file, tensors })
    }

    /// A tensor's bytes, which are not copied.
    pub fn bytes(&self, name: &str, shape: &[usize]) -> Result<Bytes, String> {
        // Models that were saved with a head have a prefix, and early ones have other names for the norms.
        let early = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let tensor = [name.to_owned(), format!("bert.{name}"), format!("bert.{early}")]
            .iter()
            .find_map(|name| self.tensors.tensor(name).ok())
            .ok_or_else(|| format!("the weights lack {name}"))?;
        if tensor.dtype() != Dtype::F32 || tensor.shape() != shape {
            return Err(format!("{name} is {:?} {:?}, not F32 {shape:?}", tensor.dtype(), tensor.shape()));
        }
        Ok(self.file.slice_ref(tensor.data()))
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        Ok(floats(&self.bytes(name, shape)?).collect())
    }
}

pub fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes))
}
