"""A classifier of transformers: as a user's pipeline, as a model in the menu, and from the inside."""

import numpy as np
import pytest
from applying import BUNDLED
from drawn import assert_sound
from scipy.stats import spearmanr

import lincore
from lincore.catalogue.panels import PANELS
from lincore.catalogue.resolve import resolve_strictly
from lincore.export import archive
from lincore.export.snapshot import Snapshot
from lincore.methods.shapley.values import solve
from lincore.models import language_models
from lincore.topics.shapley import steps as shapley_steps

pytestmark = pytest.mark.thorough

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "film", "is", "not", "bad", "good", "##ish", "cafe", ","]
TEXTS = ["the film is good", "the film is bad", "not bad", "not good", "goodish café 😀", "", "bad , bad film"]
Y = [1, 0, 1, 0, 1, 0, 0]


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def transformers(torch):
    return pytest.importorskip("transformers")


@pytest.fixture
def tiny(torch, transformers):
    """A pipeline around a BERT of two layers with random weights, which reads 12 tokens."""

    def make(labels=("NEGATIVE", "POSITIVE"), problem_type=None, **options):
        sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
        sizes |= {"vocab_size": len(WORDS), "max_position_embeddings": 12, "initializer_range": 0.3}
        torch.manual_seed(0)
        config = transformers.BertConfig(**sizes, id2label=dict(enumerate(labels)), problem_type=problem_type)
        model = transformers.BertForSequenceClassification(config).eval()
        tokenizer = transformers.BertTokenizer(vocab={word: index for index, word in enumerate(WORDS)})
        return transformers.pipeline("text-classification", model=model, tokenizer=tokenizer, device="cpu", **options)

    return make


@pytest.fixture
def add(monkeypatch):
    monkeypatch.setattr(language_models, "ADDED", {})
    return language_models.add_language_model


def scores(pipeline, texts, label):
    return [next(one["score"] for one in found if one["label"] == label) for found in pipeline(texts, top_k=None)]


def by_captum(torch, model, tokenizer, text, fixed, steps):
    """Integrated gradients of the second logit, for each token. The tokens in `fixed` stay as they are."""
    attr = pytest.importorskip("captum.attr")
    ids = tokenizer(text, return_tensors="pt")["input_ids"]
    start = torch.full_like(ids, tokenizer.pad_token_id)
    start[0, fixed] = ids[0, fixed]
    method = attr.LayerIntegratedGradients(lambda ids: model(ids).logits, model.get_input_embeddings())
    return method.attribute(ids, start, target=1, n_steps=steps, method="riemann_middle").sum(-1)[0].numpy()


@pytest.mark.parametrize("y", [Y, np.array(["negative", "positive"])[Y]])
def test_a_pipeline_gives_its_own_probabilities_with_labels_by_number_or_by_name(tiny, y):
    pipeline = tiny()
    run = lincore.explore(pipeline, TEXTS, y).experiment()
    assert (run.data.classes, run.data.y_test.tolist()) == (("NEGATIVE", "POSITIVE"), Y)
    assert run.test_outputs[:, 1] == pytest.approx(scores(pipeline, TEXTS, "POSITIVE"), abs=1e-5)
    found = lincore.shapley_text(pipeline, "not bad", class_index=1)
    both, left, right, neither = scores(pipeline, ["not bad", "not", "bad", ""], "POSITIVE")
    assert found.values[0] == pytest.approx((both - right + left - neither) / 2, abs=1e-5)


@pytest.mark.parametrize(
    ("made", "given", "label"),
    [
        ({"labels": ["toxic"]}, {"y": Y}, "toxic"),
        ({"labels": ["stars"], "problem_type": "regression"}, {}, "stars"),
        ({"labels": ["a", "b", "c"], "problem_type": "multi_label_classification"}, {"y": Y, "model_output": 1}, "b"),
        ({"function_to_apply": "none"}, {"y": Y}, "POSITIVE"),
        ({"labels": ["1", "2"]}, {"y": np.add(Y, 1)}, "2"),
    ],
)
def test_each_kind_of_head_is_read_as_its_pipeline_reads_it(tiny, made, given, label):
    pipeline = tiny(**made)
    run = lincore.explore(pipeline, TEXTS, **given).experiment()
    assert run.test_outputs[:, -1] == pytest.approx(scores(pipeline, TEXTS, label), abs=1e-5)
    assert "y" not in given or run.data.y_test.tolist() == Y


def test_the_model_sees_each_distinct_text_once_and_no_padding(tiny):
    pipeline = tiny()
    model = lincore.explore(pipeline, TEXTS, Y).experiment().model
    shapes = []
    pipeline.model.bert.embeddings.register_forward_hook(lambda _, __, vectors: shapes.append(vectors.shape[:2]))
    model.read(["the film is bad", "not bad", "Not  bad", "not good", "the film is bad"])
    assert shapes == [(2, 4), (1, 6)]


def test_a_text_past_the_models_length_is_refused_unless_the_pipeline_truncates(tiny, caplog):
    long = "the film is bad " * 3
    with pytest.raises(ValueError, match=r"14 tokens, and your model reads at most 12.*truncation=True"):
        lincore.explore(tiny(), [*TEXTS, long])
    with pytest.raises(lincore.NotApplicable, match="14 tokens"):
        lincore.explore(tiny(), TEXTS).panel("word-gradients", sentence=long)

    pipeline = tiny(truncation=True, max_length=8)
    study = lincore.explore(pipeline, [*TEXTS, long])
    assert "at most 8 tokens of a text, which cuts 1 of the 8 texts" in " ".join(study.data.notes)
    assert study.experiment().test_outputs[-1, 1] == pytest.approx(scores(pipeline, [long], "POSITIVE")[0], abs=1e-5)
    lincore.shapley_text(pipeline, long)
    assert "reads only 8 of this text's 14 tokens" in caplog.text


def test_what_cannot_be_read_as_the_pipeline_reads_it_is_refused(tiny):
    pipeline = tiny()
    with pytest.raises(ValueError, match="text-classification"):
        lincore.explore(pipeline.model, TEXTS)
    with pytest.raises(ValueError, match="must follow the order"):
        lincore.explore(pipeline, TEXTS, class_names=["POSITIVE", "NEGATIVE"])
    usual = pipeline.preprocess
    pipeline.preprocess = lambda text: usual(f"not {text}")
    with pytest.raises(ValueError, match="other outputs than its model"):
        lincore.explore(pipeline, TEXTS)
    pipeline.model.train()
    with pytest.raises(ValueError, match="training mode"):
        lincore.explore(pipeline, TEXTS)


@pytest.mark.panel("word-gradients")
def test_integrated_gradients_are_captums_added_up_by_word(tiny, torch):
    pipeline = tiny()
    text = "bad, goodish bad"  # [CLS] bad , good ##ish bad [SEP]
    view = lincore.explore(pipeline, TEXTS, Y).panel("word-gradients", sentence=text, gradient_of="logit", steps=256)
    assert all(weights.grad is None for weights in pipeline.model.parameters())
    tokens = by_captum(torch, pipeline.model, pipeline.tokenizer, text, [0, 2, 6], 256)
    expected = {"bad": tokens[1] + tokens[5], "goodish": tokens[3] + tokens[4]}
    assert view.table["integrated gradient"].to_dict() == pytest.approx(expected, abs=1e-4)
    assert abs(view.facts["completeness_error"]) < 0.01 * np.abs(tokens).sum()


@pytest.mark.panel("word-attention")
@pytest.mark.parametrize(("choice", "layers"), [("last", [1]), ("first", [0]), ("mean", [0, 1])])
def test_attention_is_that_of_the_first_token_beside_the_shapley_values(tiny, torch, choice, layers):
    pipeline = tiny()
    text = "the film is not goodish"
    view = lincore.explore(pipeline, TEXTS, Y).panel("word-attention", sentence=text, attention_from=choice)
    assert pipeline.model.config._attn_implementation == "sdpa"  # as it was found

    pipeline.model.set_attn_implementation("eager")
    weights = pipeline.model(**pipeline.tokenizer(text, return_tensors="pt"), output_attentions=True).attentions
    tokens = torch.cat(weights)[layers, :, 0].mean((0, 1)).tolist()
    attention = [*tokens[1:5], tokens[5] + tokens[6]]
    shapley = lincore.shapley_text(pipeline, text, class_index=1).values
    assert pytest.approx(np.array([attention, shapley]), abs=1e-5) == view.table.to_numpy().T
    assert view.facts["rank_correlation"] == pytest.approx(spearmanr(attention, abs(shapley)).statistic)


def test_attention_takes_the_shapley_values_that_another_panel_has_found(tiny, monkeypatch):
    games = []
    monkeypatch.setattr(shapley_steps, "solve", lambda game, *rest: games.append(game) or solve(game, *rest))
    study = lincore.explore(tiny(), TEXTS, Y)
    for name in ("shapley-values", "word-attention"):
        study.panel(name, sentence="the film is not bad")
    assert len(games) == 1


@pytest.mark.panel("transformer-layers")
def test_each_layers_l_is_the_gap_halfway_between_two_texts_of_one_length(tiny, torch):
    pipeline = tiny()
    texts = ["the film is good", "not bad", "good film is bad"]
    table = lincore.explore(pipeline, texts).panel("transformer-layers").table
    model = pipeline.model
    with torch.no_grad():
        ends = model.get_input_embeddings()(pipeline.tokenizer(texts[::2], return_tensors="pt")["input_ids"])
        found = model(inputs_embeds=torch.cat([ends, ends.mean(0, keepdim=True)]), output_hidden_states=True)
    layers = [*found.hidden_states, found.logits]
    assert table.index.tolist() == ["embeddings", "layer 0", "layer 1", "logits"]
    assert table["L"].tolist() == pytest.approx([float((out[2] - out[:2].mean(0)).norm()) for out in layers], abs=1e-4)
    assert table["distance"].tolist() == pytest.approx([float((out[0] - out[1]).norm()) for out in layers], abs=1e-4)


@pytest.mark.parametrize("sentence", ["bad", "<b>good</b> $a$ café 😀", "bad bad bad", ""])
def test_the_three_panels_are_sound_for_odd_texts_and_their_pins_open_again(tiny, sentence):
    settings = resolve_strictly({"sentence": sentence}, lincore.explore(tiny(truncation=True), TEXTS, Y).data)
    for name in PANELS.keys() - BUNDLED.keys():
        assert_sound(PANELS[name].draw(settings))
        pin = Snapshot.take(PANELS[name], settings)
        assert "<b>" not in pin.spec
        assert archive.from_zip(archive.to_bare_zip([pin])) == [pin]


def test_a_causal_classifier_is_read_at_its_last_token_and_an_empty_text_at_its_first(transformers, torch):
    tokenizer = transformers.GPT2Tokenizer(vocab={"<|endoftext|>": 0, "a": 1, "b": 2, "Ġ": 3}, merges=[])
    config = transformers.GPT2Config(vocab_size=4, n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0)
    torch.manual_seed(0)
    model = transformers.GPT2ForSequenceClassification(config).eval()
    pipeline = transformers.pipeline("text-classification", model=model, tokenizer=tokenizer, device="cpu")
    study = lincore.explore(pipeline, ["a b", "b b", "b a", ""])
    assert study.experiment().test_outputs[3, 1] == pytest.approx(scores(pipeline, ["<|endoftext|>"], "LABEL_1")[0])
    attention = study.panel("word-attention").table["attention"].tolist()
    assert study.panel("transformer-layers").table.loc["embeddings", "L"] == 0  # it does not normalise them

    model.set_attn_implementation("eager")
    (weights,) = model(torch.tensor([[1, 3, 2]]), output_attentions=True).attentions
    assert attention == pytest.approx(weights[0, 0, -1, [0, 2]].tolist())


def test_an_added_classifiers_labels_are_matched_to_the_datas_classes(tiny, add, tmp_path):
    def added(name, *labels):
        pipeline = tiny(labels)
        pipeline.save_pretrained(tmp_path / name)
        return pipeline, lincore.load_experiment(dataset="reviews", model=add(tmp_path / name))

    pipeline, run = added("turned", "POSITIVE", "NEGATIVE")
    assert run.model(TEXTS)[:, 1] == pytest.approx(scores(pipeline, TEXTS, "POSITIVE"), abs=1e-5)
    assert run.data.X_test == lincore.load_dataset("reviews").X_test[:300]
    with pytest.raises(ValueError, match="sample=300"):
        lincore.load_experiment(dataset="reviews", model="turned", sample=300)
    view = lincore.draw_panel("word-gradients", dataset="reviews", model="turned", sentence="not bad", steps=256)
    end, start = scores(pipeline, ["not bad", "[PAD] [PAD]"], "POSITIVE")
    assert view.table["integrated gradient"].sum() == pytest.approx(end - start, abs=1e-3)

    assert (
        "LABEL_0 and LABEL_1 are taken for negative and positive" in added("bare", "LABEL_0", "LABEL_1")[1].describe()
    )
    with pytest.raises(lincore.NotApplicable, match="chooses among ham and spam"):
        added("mail", "ham", "spam")[1].model(TEXTS)
    with pytest.raises(lincore.NotApplicable, match="inside a transformer") as refusal:
        lincore.draw_panel("word-gradients", dataset="reviews", model="logistic")
    assert refusal.value.offer == {"model": "turned"}
    with pytest.raises(ValueError, match="turned"):
        lincore.load_experiment(dataset="iris", model="turned")


def test_distilbert_agrees_with_captum_and_bends_more_layer_by_layer(transformers, torch, add):
    name = add(DISTILBERT)
    added = language_models.ADDED[name]
    at = {"dataset": "reviews", "model": name}
    view = lincore.draw_panel("word-gradients", **at, sentence="the movie is not bad", gradient_of="logit", steps=64)
    tokens = by_captum(torch, added.model, added.tokenizer, "the movie is not bad", [0, 6], 64)
    assert view.table["integrated gradient"].tolist() == pytest.approx(tokens[1:6], abs=0.01)
    assert view.table["integrated gradient"].idxmax() == "not"

    ratios = lincore.draw_panel("transformer-layers", **at).table.iloc[:, -1]
    assert ratios.iloc[:5].is_monotonic_increasing
    assert 0.1 < ratios["embeddings"] < 0.2 < 0.45 < ratios["layer 4"]
