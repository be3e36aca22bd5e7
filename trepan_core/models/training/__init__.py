"""No model? Train a small network on the table's label column."""

from trepan_core.models.training.procedure import TrainedNetwork, train_network

__all__ = ["TrainedNetwork", "train_network"]
