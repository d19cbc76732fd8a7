"""How far a model's answers lie from those that it gave when the judge was made."""

from typing import Any

import torch


def evenly(items: Any, count: int) -> Any:
    count = min(count, len(items))
    return [items[i * len(items) // count] for i in range(count)]


class NextToken:
    """Scores every position of evenly spaced windows of a text."""

    columns = ("perplexity", "KL", "top-1")

    def __init__(self, model: Any, tokenizer: Any, text: str, tokens: int, context: int = 512) -> None:
        ids = torch.tensor(tokenizer(text, verbose=False)["input_ids"])
        self.model = model.requires_grad_(False)
        self.windows = evenly(ids.split(context)[:-1], tokens // context)
        self.original = [self.log_probabilities(window) for window in self.windows]

    def log_probabilities(self, window: Any) -> Any:
        return self.model(window[None], use_cache=False).logits[0, :-1].log_softmax(-1)

    def score(self) -> list[str]:
        surprise = divergence = agreed = count = 0.0
        for window, original in zip(self.windows, self.original, strict=True):
            now = self.log_probabilities(window)
            surprise -= now.gather(1, window[1:, None]).sum().item()
            divergence += (original.exp() * (original - now)).sum().item()
            agreed += (now.argmax(-1) == original.argmax(-1)).sum().item()
            count += len(now)
        perplexity = torch.tensor(surprise / count).exp().item()
        return [f"{perplexity:,.2f}", f"{divergence / count:.4f}", f"{agreed / count:.1%}"]


class Neighbours:
    """Compares mean-pooled embeddings of sentences, and each one's ten nearest among them."""

    columns = ("cosine", "neighbours")

    def __init__(self, model: Any, tokenizer: Any, text: str, count: int = 1000) -> None:
        sentences = sorted({s.strip() for line in text.splitlines() for s in line.split(" . ") if 40 < len(s) < 200})
        sentences = sorted(evenly(sentences, count), key=len)
        self.model = model.requires_grad_(False)
        self.batches = [
            tokenizer(sentences[at : at + 50], padding=True, return_tensors="pt") for at in range(0, len(sentences), 50)
        ]
        self.original = self.embed()

    def embed(self) -> Any:
        sums = [(self.model(**b).last_hidden_state * b["attention_mask"][..., None]).sum(1) for b in self.batches]
        return torch.nn.functional.normalize(torch.cat(sums))

    def score(self) -> list[str]:
        now = self.embed()
        before, after = ((e @ e.T).fill_diagonal_(-2).topk(10).indices for e in (self.original, now))
        surviving = (before[:, :, None] == after[:, None, :]).sum().item() / len(now)
        return [f"{(now * self.original).sum(1).mean().item():.5f}", f"{surviving:.2f} of 10"]
