//! The publisher's `model.safetensors`.
//!
//! It is read rather than mapped: the table of token vectors is most of the file, and mapping it would
//! count against the process's memory for the sake of a few rows.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The format's own limit on the size of its header.
const MAX_HEADER: u64 = 100_000_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Float {
    F32,
    F16,
    Bf16,
}

/// Where a matrix lies in the file.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Matrix {
    offset: u64,
    float: Float,
    pub(super) rows: usize,
    columns: usize,
}

pub(super) struct Checkpoint {
    file: File,
    path: PathBuf,
}

/// The tensors of a checkpoint by name, less the prefix of the model's family.
pub(super) struct Tensors<'a> {
    checkpoint: &'a Checkpoint,
    matrices: HashMap<String, Matrix>,
}

impl Checkpoint {
    pub(super) fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            file: File::open(path).map_err(Error::io(path))?,
            path: path.to_owned(),
        })
    }

    pub(super) fn hash(&self) -> Result<blake3::Hash> {
        let hashed = File::open(&self.path)
            .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
        hashed.map_err(Error::io(&self.path))
    }

    pub(super) fn tensors(&self) -> Result<Tensors<'_>> {
        let mut len = [0; 8];
        self.read_at(&mut len, 0)?;
        let len = u64::from_le_bytes(len);
        if len > MAX_HEADER {
            return Err(Error::damaged(
                &self.path,
                "it is not in the safetensors format",
            ));
        }
        let mut header = vec![0; len as usize];
        self.read_at(&mut header, 8)?;
        let header: safetensors::tensor::Metadata =
            serde_json::from_slice(&header).map_err(|error| Error::damaged(&self.path, error))?;
        let (expected, found) = (
            8 + len + header.data_len() as u64,
            self.file.metadata().map_err(Error::io(&self.path))?.len(),
        );
        if found != expected {
            return Err(Error::damaged(
                &self.path,
                format!("it has {found} bytes instead of {expected}"),
            ));
        }
        let matrices = header.tensors().into_iter().filter_map(|(name, tensor)| {
            let float = match tensor.dtype {
                safetensors::Dtype::F32 => Float::F32,
                safetensors::Dtype::F16 => Float::F16,
                safetensors::Dtype::BF16 => Float::Bf16,
                _ => return None,
            };
            let (columns, leading) = tensor.shape.split_last()?;
            let name = name
                .strip_prefix("bert.")
                .or(name.strip_prefix("roberta."))
                .or(name.strip_prefix("model."))
                .unwrap_or(&name);
            let name = name
                .replace("LayerNorm.gamma", "LayerNorm.weight")
                .replace("LayerNorm.beta", "LayerNorm.bias");
            let offset = 8 + len + tensor.data_offsets.0 as u64;
            Some((
                name,
                Matrix {
                    offset,
                    float,
                    rows: leading.iter().product(),
                    columns: *columns,
                },
            ))
        });
        Ok(Tensors {
            checkpoint: self,
            matrices: matrices.collect(),
        })
    }

    /// Fills `out` with whole rows of `matrix`, from `row` on.
    pub(super) fn read_rows(&self, matrix: &Matrix, row: usize, out: &mut [f32]) -> Result<()> {
        if row + out.len() / matrix.columns > matrix.rows {
            return Err(Error::inference(
                "its tokenizer and its weights do not belong together",
            ));
        }
        let first = (row * matrix.columns) as u64;
        if let Float::F32 = matrix.float {
            return self.read_at(bytemuck::cast_slice_mut(out), matrix.offset + 4 * first);
        }
        let mut halves = vec![0u16; out.len()];
        self.read_at(
            bytemuck::cast_slice_mut(&mut halves),
            matrix.offset + 2 * first,
        )?;
        let pairs = out.iter_mut().zip(halves);
        match matrix.float {
            Float::F16 => pairs.for_each(|(out, bits)| *out = f16::from_bits(bits).to_f32()),
            _ => pairs.for_each(|(out, bits)| *out = bf16::from_bits(bits).to_f32()),
        }
        Ok(())
    }

    fn read_at(&self, mut buffer: &mut [u8], mut offset: u64) -> Result<()> {
        while !buffer.is_empty() {
            #[cfg(unix)]
            let read = std::os::unix::fs::FileExt::read_at(&self.file, buffer, offset);
            #[cfg(windows)]
            let read = std::os::windows::fs::FileExt::seek_read(&self.file, buffer, offset);
            match read.map_err(Error::io(&self.path))? {
                0 => return Err(Error::damaged(&self.path, "it is cut short")),
                read => (buffer, offset) = (&mut buffer[read..], offset + read as u64),
            }
        }
        Ok(())
    }
}

impl Tensors<'_> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.matrices.contains_key(name)
    }

    /// The tensor `name`, which must have this many columns.
    pub(super) fn matrix(&self, name: &str, columns: usize) -> Result<Matrix> {
        let matrix = self
            .matrices
            .get(name)
            .filter(|matrix| matrix.columns == columns);
        matrix.copied().ok_or_else(|| {
            Error::unsupported(format!("its weights have no {name} with {columns} columns"))
        })
    }

    /// The first `rows` rows of the tensor `name`.
    pub(super) fn read(&self, name: &str, rows: usize, columns: usize) -> Result<Vec<f32>> {
        let matrix = self.matrix(name, columns)?;
        if matrix.rows < rows {
            return Err(Error::unsupported(format!(
                "its {name} has fewer than {rows} rows"
            )));
        }
        let mut values = vec![0.0; rows * columns];
        self.checkpoint.read_rows(&matrix, 0, &mut values)?;
        if !values
            .iter()
            .fold(true, |finite, value| finite & value.is_finite())
        {
            return Err(Error::damaged(
                &self.checkpoint.path,
                format!("{name} holds values that are not numbers"),
            ));
        }
        Ok(values)
    }

    /// The weights and biases of the layer `name`. A layer without biases gets zeros.
    pub(super) fn layer(
        &self,
        name: &str,
        rows: usize,
        columns: usize,
        biases: usize,
    ) -> Result<[Vec<f32>; 2]> {
        let bias = format!("{name}.bias");
        let bias = if self.has(&bias) {
            self.read(&bias, 1, biases)?
        } else {
            vec![0.0; biases]
        };
        Ok([self.read(&format!("{name}.weight"), rows, columns)?, bias])
    }
}
