"""Writes embed/tests/embed/reader_reference.json: what the default reader gives in fp32.

The forward pass is XLM-RoBERTa's, in NumPy.
It needs huggingface_hub, safetensors and tokenizers 0.22 too.
"""

import json
import math
from pathlib import Path
from typing import TypeAlias

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Floats: TypeAlias = NDArray[np.float32]

READER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
QUESTIONS = [
    "How long should green tea steep?",
    "Wann ist der Termin beim Zahnarzt?",
    "家賃はいくらですか",
]
PASSAGES = [
    "Steep green tea for two minutes in water at 70 °C.",
    "Der Zahnarzt hat den Termin auf Dienstag, 14:30 Uhr, verschoben.",
    "Le loyer passe à 850 € à partir du mois de mars.",
    "El té verde se deja reposar dos minutos, no más.",
    "К стоматологу записали на вторник.",
    "来月から家賃が８万円になる。",
    "绿茶不宜用沸水冲泡，否则味道会变苦。",
    "녹차는 70도 정도의 물에 2분 동안 우려내는 것이 좋다.",
    "Café naïve résumé: [[Kettle|the kettle]] boils at 100 °C 🙂",
    "",
]


class CrossEncoder:
    def __init__(self, name: str) -> None:
        self.config = json.loads(
            Path(hf_hub_download(name, "config.json")).read_text(encoding="utf-8")
        )
        self.tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
        weights = load_file(hf_hub_download(name, "model.safetensors"))
        self.weights = {key.removeprefix("roberta."): value for key, value in weights.items()}

    def linear(self, name: str, rows: Floats) -> Floats:
        result: Floats = rows @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]
        return result

    def norm(self, name: str, rows: Floats) -> Floats:
        centred = rows - rows.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt(rows.var(axis=-1, keepdims=True) + self.config["layer_norm_eps"])
        result: Floats = (
            scaled * self.weights[f"{name}.LayerNorm.weight"]
            + self.weights[f"{name}.LayerNorm.bias"]
        )
        return result

    def attend(self, name: str, rows: Floats) -> Floats:
        by_head = (len(rows), self.config["num_attention_heads"], -1)
        queries, keys, values = (
            self.linear(f"{name}.{part}", rows).reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) / math.sqrt(queries.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        result: Floats = (shares @ values).swapaxes(0, 1).reshape(rows.shape)
        return result

    def layer(self, name: str, rows: Floats) -> Floats:
        attended = self.attend(f"{name}.attention.self", rows)
        rows = self.norm(
            f"{name}.attention.output",
            rows + self.linear(f"{name}.attention.output.dense", attended),
        )
        inner = self.linear(f"{name}.intermediate.dense", rows)
        gelu = inner * (1 + np.vectorize(math.erf, otypes=[np.float32])(inner / math.sqrt(2))) / 2
        return self.norm(f"{name}.output", rows + self.linear(f"{name}.output.dense", gelu))

    def score(self, question: str, passage: str) -> float:
        ids = self.tokenizer.encode(question, passage).ids
        positions = np.arange(len(ids)) + self.config["pad_token_id"] + 1
        rows = self.weights["embeddings.word_embeddings.weight"][ids]
        rows += self.weights["embeddings.position_embeddings.weight"][positions]
        rows += self.weights["embeddings.token_type_embeddings.weight"][0]
        rows = self.norm("embeddings", rows)
        for layer in range(self.config["num_hidden_layers"]):
            rows = self.layer(f"encoder.layer.{layer}", rows)
        pooled = np.tanh(self.linear("classifier.dense", rows[0]))
        return float(self.linear("classifier.out_proj", pooled)[0])


def main() -> None:
    model = CrossEncoder(READER)
    scores = [
        (question, [round(model.score(question, passage), 3) for passage in PASSAGES])
        for question in QUESTIONS
    ]
    out = Path(__file__).parents[2] / "embed/tests/embed/reader_reference.json"
    out.write_text(
        json.dumps({"passages": PASSAGES, "scores": scores}, ensure_ascii=False) + "\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
