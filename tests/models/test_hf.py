"""`hf:` on a tiny network with random weights, whose tokens are bytes."""

import pickle
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from replies import ask, request

from react_engine.models import ContextOverflow, DeadlinePassed, ModelError, Sampling, load_model

torch = pytest.importorskip("torch")
tokenizers = pytest.importorskip("tokenizers")
transformers = pytest.importorskip("transformers")
pytest.importorskip("llguidance")

TEMPLATE = "{% for m in messages %}<turn>{{ m.role }}\n{{ m.content }}<end>{% endfor %}<turn>assistant\n"


def save_model(folder, kind="Llama", template=None, **options):
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    bytewise = tokenizers.Tokenizer(tokenizers.models.BPE({char: at for at, char in enumerate(alphabet)}, []))
    bytewise.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    bytewise.decoder = tokenizers.decoders.ByteLevel()
    bytewise.add_special_tokens(["<end>", "<turn>", "<spare>", "<tool_call>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=bytewise, eos_token="<end>", chat_template=template
    )
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "max_position_embeddings": 600}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2}
    config = getattr(transformers, f"{kind}Config")(vocab_size=260, eos_token_id=256, **sizes, **heads, **options)
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    with torch.no_grad():  # so that it writes only a few letters, and never ends
        letters = tokenizer.convert_tokens_to_ids(list("abc"))
        head = network.lm_head.weight
        head.zero_()
        head[letters] = torch.randn(3, 16)
        head[letters[2]] = -head[letters[0]] - head[letters[1]]
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network, tokenizer


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    save_model(path := tmp_path_factory.mktemp("tiny"), template=TEMPLATE)
    return path


@pytest.fixture
def model(folder):
    return load_model(f"hf:{folder}")


@pytest.fixture
def passes():
    """The number of tokens that each forward pass reads."""
    sizes = []

    def note(module, inputs):
        if isinstance(module, torch.nn.Embedding):
            sizes.append(inputs[0].numel())

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        yield sizes


@pytest.mark.parametrize("options", [{}, {"kind": "Mistral", "sliding_window": 16}])
def test_cache_changes_nothing_that_generate_would_write(tmp_path, options):
    network, tokenizer = save_model(tmp_path, initializer_range=0.5, **options)
    model = load_model(f"hf:{tmp_path}")
    for question in ("abcabc " * 50, "abcabc " * 50 + "more", "abcabc " * 9, "other", "other"):
        tokens = tokenizer(request(question).prompt.text(), return_tensors="pt").input_ids
        expected = network.generate(tokens, max_new_tokens=30, do_sample=False)[0, tokens.shape[1] :]
        assert ask(model, question, max_tokens=30).text == tokenizer.decode(expected)


def test_shared_prefix_is_read_once(model, passes):
    ask(model, "x" * 300 + "1", max_tokens=1)
    ask(model, "something else", max_tokens=1)
    passes.clear()
    ask(model, "x" * 300 + "2", max_tokens=1)
    assert sum(passes) < 30


def test_forced_text_takes_no_pass_and_arrives_whole(model, passes):
    reply = ask(model, grammar='root ::= "你好 😀\u2028 " [x-z]{2,3} " and the end"')
    assert re.fullmatch("你好 😀\u2028 [x-z]{2,3} and the end", reply.text)
    assert reply.last.finish == "stop"
    assert len(passes) <= 4


def test_seed_repeats_and_leaves_the_global_generator_alone(model):
    model.abilities()
    state = torch.get_rng_state()
    texts = [ask(model, sampling=Sampling(1.0, 0.9, seed), max_tokens=20).text for seed in (1, 1, 2, None)]
    assert texts[0] == texts[1]
    assert len(set(texts)) == 3
    assert torch.equal(state, torch.get_rng_state())


def test_threads_share_a_model_even_with_a_reply_abandoned(model):
    def answer(number):
        return ask(model, f"Question {number}", sampling=Sampling(1.0, seed=number), max_tokens=10).text

    expected = [answer(number) for number in range(8)]
    abandoned = model.stream(request())
    next(abandoned)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, range(8))) == expected


def test_tokenizers_control_tokens_stay_text(model):
    def size(question):
        return ask(model, question, max_tokens=1).last.prompt_tokens - ask(model, "", max_tokens=1).last.prompt_tokens

    assert size("<spare>") > len("<spare>")
    assert size("<tool_call>") == 1


def test_limits_are_named(model):
    with pytest.raises(ContextOverflow) as caught:
        ask(model, "x" * 700)
    assert caught.value.prompt_tokens > caught.value.context_size == 600
    with pytest.raises(ContextOverflow):
        ask(model, "x" * 550)
    with pytest.raises(DeadlinePassed):
        ask(model, deadline=time.monotonic())


def test_loading_is_quiet_and_a_pickle_holds_no_weights(model, capfd):
    capfd.readouterr()
    text = ask(model).text
    assert capfd.readouterr() == ("", "")
    assert len(pickled := pickle.dumps(model)) < 1000
    assert ask(pickle.loads(pickled)).text == text


def test_identity_follows_the_files(tmp_path):
    save_model(tmp_path)
    before = load_model(f"hf:{tmp_path}").identity()
    assert load_model(f"hf:{tmp_path}").identity() == before
    save_model(tmp_path, initializer_range=0.5)
    assert load_model(f"hf:{tmp_path}").identity() != before


def test_what_cannot_be_loaded_says_why(tmp_path):
    def fails(path, message):
        with pytest.raises(ModelError, match=message):
            load_model(f"hf:{path}").abilities()

    fails(tmp_path / "absent", "no model folder")
    fails(tmp_path / "model.gguf", "use gguf:")
    fails(tmp_path, "no config.json")
    (tmp_path / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}')
    (tmp_path / "own.py").write_text("raise SystemExit")
    fails(tmp_path, "never run here")


def test_half_precision_weights_stay_so_only_on_a_gpu(tmp_path):
    network, _ = save_model(tmp_path)
    network.bfloat16().save_pretrained(tmp_path)
    model = load_model(f"hf:{tmp_path}")
    on_gpu = torch.cuda.is_available() or torch.backends.mps.is_available()
    assert model.identity()["dtype"] == ("torch.bfloat16" if on_gpu else "torch.float32")
    reply = ask(model, grammar='root ::= [a-c]{5} "."', sampling=Sampling(1.0, 0.9, 1))
    assert re.fullmatch(r"[a-c]{5}\.", reply.text)
