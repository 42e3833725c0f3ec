"""CANMT (Zhang et al. 2022, section 2) as two standard sequence-to-sequence models with tied weights.

The reconstruction stream is the decoder without its causal mask and cross-attention, which is an encoder:

    eq. 2  encoder                 translator's encoder
    eq. 3  translation stream      translator's decoder
    eq. 4  reconstruction stream   reconstructor's encoder, made of the translator's decoder's sub-layers
    eq. 6  self-estimator          reconstructor's decoder; Q is its mean log-probability of the source
    eq. 7  joint loss              `Canmt.losses`
"""

from torch import Tensor, nn

from canmt.model.config import ModelConfig
from canmt.model.forward import sequence_loss
from canmt.model.transformer import Transformer, build_transformer

SHARED_SUBLAYERS = ("self_attn", "self_attn_layer_norm", "fc1", "fc2", "final_layer_norm")


class Canmt(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.translator: Transformer = build_transformer(
            config.shape, config.source_vocabulary, config.target_vocabulary
        )
        encoder, decoder = self.translator.model.encoder, self.translator.model.decoder
        if config.shared_vocabulary:
            encoder.embed_tokens = decoder.embed_tokens
        self.reconstructor: Transformer | None = None
        if config.shape.self_estimator:
            self.reconstructor = build_transformer(
                config.shape, config.target_vocabulary, config.source_vocabulary
            )
            _tie(self.translator, self.reconstructor)

    def losses(self, source: Tensor, target: Tensor, smoothing: float = 0.0) -> list[Tensor]:
        """The terms of eq. 7 over a padded batch: -log P(Y|X) and, with a self-estimator, -log P(X|Y)."""
        terms = [sequence_loss(self.translator, source, target, smoothing)]
        if self.reconstructor is not None:
            terms.append(sequence_loss(self.reconstructor, target, source, smoothing))
        return terms


def _tie(translator: Transformer, reconstructor: Transformer) -> None:
    decoder, stream = translator.model.decoder, reconstructor.model.encoder
    for decoder_layer, stream_layer in zip(decoder.layers, stream.layers, strict=True):
        for name in SHARED_SUBLAYERS:
            # Parameters, not modules: the decoder's attention module carries its causal mask with it.
            for path, parameter in getattr(decoder_layer, name).named_parameters(prefix=name):
                owner, _, leaf = path.rpartition(".")
                setattr(stream_layer.get_submodule(owner), leaf, parameter)
    if hasattr(decoder, "layer_norm"):
        stream.layer_norm = decoder.layer_norm
    stream.embed_tokens = decoder.embed_tokens
    source_embedding = translator.model.encoder.embed_tokens
    reconstructor.model.shared = reconstructor.model.decoder.embed_tokens = source_embedding
    reconstructor.lm_head.weight = source_embedding.weight
