"""The paper's equations written as plainly as possible, as the answers that the fast code must match."""

import math
from collections import Counter
from itertools import combinations

import numpy as np


def tf_idf_edges(posts):
    """{(post number, word): weight}, for posts given as lists of words."""
    with_word = Counter(word for post in posts for word in set(post))
    return {
        (number, word): count * math.log(len(posts) / with_word[word])
        for number, post in enumerate(posts)
        for word, count in Counter(post).items()
        if with_word[word] < len(posts)
    }


def ppmi_edges(posts, size):
    """{(word, word): weight}, both ways round."""
    windows = [set(post[i : i + size]) for post in posts if post for i in range(max(1, len(post) - size + 1))]
    single = Counter(word for window in windows for word in window)
    pairs = Counter(pair for window in windows for pair in combinations(sorted(window), 2))
    edges = {}
    for (first, second), count in pairs.items():
        if count * len(windows) > single[first] * single[second]:
            weight = math.log(count * len(windows) / (single[first] * single[second]))
            edges[first, second] = edges[second, first] = weight
    return edges


def adjacency(posts, size):
    """Equation 3: the posts, then the words in alphabetical order."""
    node = {word: len(posts) + i for i, word in enumerate(sorted({word for post in posts for word in post}))}
    matrix = np.eye(len(posts) + len(node))
    for (post, word), weight in tf_idf_edges(posts).items():
        matrix[post, node[word]] = matrix[node[word], post] = weight
    for (first, second), weight in ppmi_edges(posts, size).items():
        matrix[node[first], node[second]] = weight
    return matrix


def node_features(embeddings, nodes):
    """Equation 1."""
    return np.vstack([embeddings, np.zeros((nodes - len(embeddings), embeddings.shape[1]))])


def elu(values):
    return np.where(values > 0, values, np.expm1(values))


def gcn(matrix, features, weights):
    scale = matrix.sum(axis=1) ** -0.5
    normalised = scale[:, None] * matrix * scale
    hidden = elu(normalised @ features @ weights["first.weight"].T + weights["first_bias"])
    return normalised @ hidden @ weights["second.weight"].T + weights["second_bias"]


def gat(matrix, features, weights):
    def attend(projected, sender, receiver):
        scores = (projected @ receiver)[:, None] + (projected @ sender)[None, :]
        pull = np.exp(np.where(scores > 0, scores, 0.2 * scores)) * (matrix > 0)
        return pull / pull.sum(axis=1, keepdims=True) @ projected

    heads = np.split(features @ weights["first.weight"].T, len(weights["first_sender"]), axis=1)
    first = np.hstack(list(map(attend, heads, weights["first_sender"], weights["first_receiver"])))
    projected = elu(first + weights["first_bias"]) @ weights["second.weight"].T
    return attend(projected, weights["second_sender"], weights["second_receiver"]) + weights["second_bias"]
