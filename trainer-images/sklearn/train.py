"""Train a small neural network on scikit-learn's digits and print its validation accuracy."""

import argparse
import warnings

from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--lr", type=float, default=1e-3, help="learning rate")
    parser.add_argument("--hidden", type=int, default=64, help="units in the hidden layer")
    parser.add_argument("--batch_size", type=int, default=64)
    parser.add_argument("--solver", choices=["adam", "sgd"], default="adam")
    parser.add_argument("--momentum", type=float, default=0.9, help="used by sgd only")
    parser.add_argument("--activation", choices=["relu", "tanh", "logistic"], default="relu")
    parser.add_argument("--alpha", type=float, default=1e-4, help="L2 penalty")
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0, help="for the initial weights and the batches")
    return parser.parse_args()


def validation_accuracy(flags: argparse.Namespace) -> float:
    images, labels = load_digits(return_X_y=True)
    # Every trial is scored on the same held-out images, which not even the scaler has seen.
    train_images, held_images, train_labels, held_labels = train_test_split(
        images, labels, test_size=0.3, stratify=labels, random_state=0
    )
    network = MLPClassifier(
        hidden_layer_sizes=[flags.hidden],
        activation=flags.activation,
        solver=flags.solver,
        learning_rate_init=flags.lr,
        momentum=flags.momentum,
        batch_size=flags.batch_size,
        alpha=flags.alpha,
        max_iter=flags.epochs,
        random_state=flags.seed,
    )
    model = make_pipeline(StandardScaler(), network).fit(train_images, train_labels)
    return float(model.score(held_images, held_labels))


if __name__ == "__main__":
    # Training stops after --epochs on purpose, converged or not.
    warnings.simplefilter("ignore", ConvergenceWarning)
    # Trials run side by side, so each keeps to one core.
    with threadpool_limits(1):
        print(f"accuracy={validation_accuracy(parse_flags()):.4f}")
