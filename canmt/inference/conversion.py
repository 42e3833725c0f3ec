"""Writes one half of a canmt network as a CTranslate2 model."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.specs import TransformerSpec

from canmt.model.config import END, START, UNKNOWN
from canmt.model.transformer import Transformer, is_pre_norm, position_table


def write_ctranslate2(model: Transformer, folder: Path) -> None:
    config = model.config
    spec = TransformerSpec.from_config(
        config.encoder_layers, config.encoder_attention_heads, pre_norm=is_pre_norm(model)
    )
    sides = (
        (spec.encoder, spec.encoder.embeddings[0], model.model.encoder, spec.register_source_vocabulary),
        (spec.decoder, spec.decoder.embeddings, model.model.decoder, spec.register_target_vocabulary),
    )
    for stack_spec, embedding_spec, stack, register_vocabulary in sides:
        # Ids stand for their pieces, so that no piece can be mistaken for a special mark.
        register_vocabulary([str(number) for number in range(stack.embed_tokens.num_embeddings)])
        _copy(embedding_spec, stack.embed_tokens)
        stack_spec.position_encodings.encodings = position_table(stack).detach().cpu().numpy()
        if is_pre_norm(model):
            _copy_norm(stack_spec.layer_norm, stack.layer_norm)
        for layer_spec, layer in zip(stack_spec.layer, stack.layers, strict=True):
            _copy_layer(layer_spec, layer)
    _copy(spec.decoder.projection, model.lm_head)
    spec.config.bos_token = spec.config.decoder_start_token = str(START)
    spec.config.eos_token, spec.config.unk_token = str(END), str(UNKNOWN)
    spec.validate()
    spec.optimize()
    folder.mkdir()
    spec.save(str(folder))


def _copy_layer(spec: Any, layer: Any) -> None:
    own = layer.self_attn
    _copy(spec.self_attention.linear[0], own.q_proj, own.k_proj, own.v_proj)
    _copy(spec.self_attention.linear[1], own.out_proj)
    _copy_norm(spec.self_attention.layer_norm, layer.self_attn_layer_norm)
    if cross := getattr(layer, "encoder_attn", None):
        _copy(spec.attention.linear[0], cross.q_proj)
        _copy(spec.attention.linear[1], cross.k_proj, cross.v_proj)
        _copy(spec.attention.linear[2], cross.out_proj)
        _copy_norm(spec.attention.layer_norm, layer.encoder_attn_layer_norm)
    _copy(spec.ffn.linear_0, layer.fc1)
    _copy(spec.ffn.linear_1, layer.fc2)
    _copy_norm(spec.ffn.layer_norm, layer.final_layer_norm)


def _copy(spec: Any, *modules: Any) -> None:
    spec.weight = _array(*(module.weight for module in modules))
    if getattr(modules[0], "bias", None) is not None:
        spec.bias = _array(*(module.bias for module in modules))


def _copy_norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _array(*parts: torch.Tensor) -> Any:
    return torch.cat(parts).detach().cpu().numpy()
