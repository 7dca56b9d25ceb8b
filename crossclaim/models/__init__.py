"""The models: the encoder, the RST parser, the NLI model and RST-GAT."""

import warnings

# torch-geometric and transformers emit this warning on import, and a user cannot act on it.
warnings.filterwarnings("ignore", message=r"`torch\.jit\.script(_method)?` is (deprecated|not supported)")
