//! ONNX exports, through fastembed and an ONNX Runtime library that the user has installed.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use fastembed::{
    AutoDevicePolicy, EmbeddingModel, InitOptionsUserDefined, QuantizationMode, TextEmbedding,
    TokenizerFiles, UserDefinedEmbeddingModel,
};
use ort::environment::Environment;

use crate::hub::{self, Wanted};
use crate::prepared::Prepared;
use crate::tokenizer::clip;
use crate::usage::{self, Pooling, Prefixes, Usage};
use crate::{Embedded, Embedder, Error, LoadOptions, ModelInfo, Result, sample, unit};

const TOKENIZER_FILES: [&str; 4] = [
    "tokenizer.json",
    "config.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
];
const MAX_TOKENS: usize = 512;
/// Texts are padded to the longest of their batch, and a query waits for the batch before it.
const BATCH: usize = 16;

pub(crate) struct Onnx {
    model: Mutex<TextEmbedding>,
    prefixes: Prefixes,
    batch: usize,
    info: ModelInfo,
}

/// Where an export lies, and what fastembed knows about it.
struct Export {
    spec: String,
    file: String,
    listed: Option<fastembed::ModelInfo<EmbeddingModel>>,
}

impl Export {
    /// `name` is one of fastembed's own, a Hugging Face id, or a folder.
    fn find(name: &str) -> Self {
        let named = name.parse::<EmbeddingModel>().ok();
        let listed = TextEmbedding::list_supported_models()
            .into_iter()
            .find(|info| match &named {
                Some(named) => info.model == *named,
                None => info.model_code == name && info.model_file.ends_with("model.onnx"),
            });
        let (spec, file) = match &listed {
            Some(info) => (info.model_code.as_str(), info.model_file.as_str()),
            None if Path::new(name).join("model.onnx").is_file() => (name, "model.onnx"),
            None => (name, "onnx/model.onnx"),
        };
        Self {
            spec: spec.to_owned(),
            file: file.to_owned(),
            listed,
        }
    }

    /// The graph, then any weights that it keeps beside itself.
    fn weights(&self) -> impl Iterator<Item = &str> {
        let beside = self.listed.iter().flat_map(|info| &info.additional_files);
        std::iter::once(&self.file)
            .chain(beside)
            .map(String::as_str)
    }

    fn pooling(&self) -> Pooling {
        let listed = self.listed.as_ref().map(|info| info.model.clone());
        match listed.and_then(|model| TextEmbedding::get_default_pooling_method(&model)) {
            Some(fastembed::Pooling::Cls) => Pooling::First,
            _ => Pooling::Mean,
        }
    }
}

impl Onnx {
    pub(crate) fn load(name: &str, options: &LoadOptions) -> Result<Self> {
        let environment = runtime()?;
        let export = Export::find(name);
        let required: Vec<&str> = export.weights().chain(TOKENIZER_FILES).collect();
        let wanted = Wanted {
            required: &required,
            optional: &usage::FILES,
        };
        hub::open(&export.spec, &wanted, options, |folder| {
            let open_on = |device| Self::open(&export, folder, environment.clone(), device);
            // A GPU's provider can refuse a model that the CPU runs.
            let mut onnx = open_on(AutoDevicePolicy::PreferGPU)
                .or_else(|_| open_on(AutoDevicePolicy::PreferCPU))?;
            let (key, sources) = (
                format!("onnx {}", folder.join(&export.file).display()),
                wanted.paths(folder),
            );
            let prepared = Prepared::open_or_build(&options.cache_dir, &key, &sources, |out| {
                let mut hasher = blake3::Hasher::new();
                for path in sources.iter().filter(|path| path.is_file()) {
                    hasher
                        .update_reader(std::fs::File::open(path).map_err(Error::io(path))?)
                        .map_err(Error::io(path))?;
                }
                let id = crate::model_id(usage::short_name(name), hasher.finalize());
                out.add_json(
                    "info",
                    &ModelInfo {
                        id,
                        ..sample::measure(&onnx)?
                    },
                )
            })?;
            onnx.info = prepared.json("info")?;
            Ok(onnx)
        })
    }

    fn open(
        export: &Export,
        folder: &Path,
        environment: Environment,
        device: AutoDevicePolicy,
    ) -> Result<Self> {
        let read =
            |file: &str| std::fs::read(folder.join(file)).map_err(Error::io(&folder.join(file)));
        let [tokenizer, config, special_tokens, tokenizer_config] = TOKENIZER_FILES.map(read);
        let tokenizer = TokenizerFiles {
            tokenizer_file: tokenizer?,
            config_file: config?,
            special_tokens_map_file: special_tokens?,
            tokenizer_config_file: tokenizer_config?,
        };
        let usage = Usage::read(folder, &export.spec, export.pooling(), MAX_TOKENS)?;
        let pooling = if usage.pooling == Pooling::First {
            fastembed::Pooling::Cls
        } else {
            fastembed::Pooling::Mean
        };
        let mut model =
            UserDefinedEmbeddingModel::new(read(&export.file)?, tokenizer).with_pooling(pooling);
        for file in export.weights().skip(1) {
            model =
                model.with_external_initializer(usage::short_name(file).to_owned(), read(file)?);
        }
        let mut batch = BATCH;
        if let Some(info) = &export.listed {
            model.output_key = info.output_key.clone();
            // Such a model scales its activations by the whole batch, so a text's vector would depend on it.
            if TextEmbedding::get_quantization_mode(&info.model) == QuantizationMode::Dynamic {
                batch = 1;
            }
        }
        let options = InitOptionsUserDefined::new()
            .with_environment(environment)
            .with_max_length(usage.max_tokens)
            .with_auto_device(device);
        let model = TextEmbedding::try_new_from_user_defined(model, options);
        Ok(Self {
            model: Mutex::new(
                model.map_err(|error| Error::unsupported(format!("ONNX Runtime says: {error}")))?,
            ),
            prefixes: usage.prefixes,
            batch,
            info: ModelInfo {
                max_tokens: usage.max_tokens,
                ..ModelInfo::default()
            },
        })
    }

    fn embed(&self, prefix: &str, texts: &[&str]) -> Result<Embedded> {
        let texts: Vec<String> = texts
            .iter()
            .map(|text| format!("{prefix}{}", clip(text, MAX_TOKENS)))
            .collect();
        let mut model = self.model.lock().unwrap_or_else(PoisonError::into_inner);
        let count = |text: &String| {
            model
                .tokenizer
                .encode_fast(text.as_str(), true)
                .map_or(0, |text| text.len())
        };
        let tokens = texts.iter().map(count).sum();
        let vectors = model.embed(&texts, None).map_err(Error::inference)?;
        Ok(Embedded {
            vectors: vectors.into_iter().map(unit).collect::<Result<_>>()?,
            tokens,
        })
    }
}

impl Embedder for Onnx {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    fn embed_passages(&self, texts: &[&str]) -> Result<Embedded> {
        crate::longest_first(texts, |texts| {
            texts
                .chunks(self.batch)
                .map(|batch| self.embed(&self.prefixes.passage, batch))
                .collect()
        })
    }

    fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self
            .embed(&self.prefixes.query, &[text])?
            .vectors
            .swap_remove(0))
    }
}

/// Loads the library, once. fastembed would do so itself, and panic if it is missing.
fn runtime() -> Result<Environment> {
    static LOADED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(environment) = &*loaded {
        return Ok(environment.clone());
    }
    let library = PathBuf::from(
        hub::variable("ORT_DYLIB_PATH").unwrap_or(format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}")),
    );
    let missing = |reason: String| Error::RuntimeMissing {
        library: library.clone(),
        reason,
    };
    let builder =
        ort::init_from(&library).map_err(|error| missing(crate::error::root_cause(&error)))?;
    let environment = builder
        .with_telemetry(false)
        .build()
        .map_err(|error| missing(error.to_string()))?;
    Ok(loaded.insert(environment).clone())
}
