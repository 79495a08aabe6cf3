"""Writes encoder_reference.jsonl: Hugging Face's token ids, and BERT's sentence vectors, for fixed sentences.

The vectors come from BERT's definition in NumPy, which is first checked against the ONNX export of the English
model. Needs huggingface_hub, numpy, onnxruntime, safetensors and tokenizers 0.22.
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-not-found]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Array = NDArray[np.float64]
MODELS = ["all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"]
KEPT_DIMENSIONS = 12
SENTENCES = [
    "turn on the kitchen lights",
    "Play Beyoncé's “Déjà Vu” at 7:30pm, 50% louder!",
    "Schalte das Licht in der Küche aus, größer ẞ",
    "İstanbul'da hava nasıl?",
    "Bật đèn phòng khách e\u0301",
    "Включи свет на кухне, ёлка",
    "ΆΝΑΨΕ ΤΟ ΦΩΣ",
    "把客厅的灯打开。",
    "リビングの電気をつけてください ｶﾞｽ",
    "거실 불을 켜 줘",
    "شغّل الضوء في المطبخ؟",
    "הדלק את האור",
    "रसोई की बत्ती जलाओ",
    "เปิดไฟในห้องครัว",
    "ﬁve ½ Ｗide\u00a0a\u200bb\tc\x07d 👩\u200d👩\u200d👧 𓀀𓀁 ▁x▁y",
    "supercalifragilistic " + "z" * 101,
]


def bert(weights: dict[str, Array], config: dict[str, int], ids: list[int]) -> Array:
    def linear(x: Array, name: str) -> Array:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x: Array, name: str) -> Array:
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + config["layer_norm_eps"])
        return np.asarray(x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"])

    word, position, segment = (weights[f"embeddings.{x}_embeddings.weight"] for x in ["word", "position", "token_type"])
    x = norm(word[ids] + position[: len(ids)] + segment[0], "embeddings")
    for layer in (f"encoder.layer.{index}" for index in range(config["num_hidden_layers"])):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{part}")
            .reshape(len(ids), config["num_attention_heads"], -1)
            .swapaxes(0, 1)
            for part in ["query", "key", "value"]
        )
        shares = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(key.shape[2]))
        mixed = (shares / shares.sum(2, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x


def main() -> None:
    export = onnxruntime.InferenceSession(hf_hub_download(f"Xenova/{MODELS[0]}", "onnx/model.onnx"))
    with Path(__file__).with_suffix(".jsonl").open("w", encoding="utf-8") as out:
        for name in MODELS:
            model = f"sentence-transformers/{name}"
            config = json.loads(Path(hf_hub_download(model, "config.json")).read_bytes())
            tokenizer: Any = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
            weights = load_file(hf_hub_download(model, "model.safetensors"))
            for text in SENTENCES:
                encoding = tokenizer.encode(text)
                ids = list(encoding.ids[: sum(encoding.attention_mask)])
                states = bert(weights, config, ids)
                if name == MODELS[0]:
                    batch = np.array([ids], dtype=np.int64)
                    inputs = {"input_ids": batch, "attention_mask": batch * 0 + 1, "token_type_ids": batch * 0}
                    assert np.allclose(export.run(None, inputs)[0][0], states, atol=1e-4)
                vector = states.sum(0) / np.linalg.norm(states.sum(0))
                start = [round(float(value), 5) for value in vector[:KEPT_DIMENSIONS]]
                print(
                    json.dumps({"model": model, "text": text, "ids": ids, "start": start}, ensure_ascii=False), file=out
                )


if __name__ == "__main__":
    main()
