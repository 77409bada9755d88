"""Tiny checkpoints with random weights. They prove loading and plumbing, never what a model can do."""

import json

_SPECIAL = [
    "<|endoftext|>",
    "<|im_start|>",
    "<|im_end|>",
    "<|vision_start|>",
    "<|vision_end|>",
    "<|image_pad|>",
    "<|video_pad|>",
]
_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{% for part in message.content %}"
    "{% if part.type == 'text' %}{{ part.text }}"
    "{% else %}<|vision_start|><|image_pad|><|vision_end|>{% endif %}"
    "{% endfor %}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)


def _tokenizer(extra_tokens=()):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    bytewise = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    bytewise.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bytewise.decoder = decoders.ByteLevel()
    bytewise.add_special_tokens([*_SPECIAL, *extra_tokens])
    return PreTrainedTokenizerFast(
        tokenizer_object=bytewise, eos_token="<|im_end|>", pad_token="<|endoftext|>", chat_template=_TEMPLATE
    )


def _recite(tokenizer, reply):
    """Generation settings that force `reply`, a list of tokens, out of any weights."""
    ids = tokenizer.convert_tokens_to_ids([*reply, "<|im_end|>"])
    return [[ids[:length], 100.0 * length] for length in range(1, len(ids) + 1)]


def tiny_qwen3_vl(folder, reply):
    """A real Qwen3-VL, laid out as on the Hub, that always says the special tokens in `reply`."""
    import torch
    import transformers

    tokenizer = _tokenizer(reply)
    ids = dict(zip(_SPECIAL, tokenizer.convert_tokens_to_ids(_SPECIAL), strict=True))
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 2, 2], "mrope_interleaved": True}
    small = {"hidden_size": 32, "intermediate_size": 32}
    config = transformers.Qwen3VLConfig(
        text_config={
            **small,
            "vocab_size": len(tokenizer),
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "head_dim": 16,
            "rope_parameters": rope,
        },
        vision_config={
            **small,
            "depth": 2,
            "num_heads": 2,
            "out_hidden_size": 32,
            "num_position_embeddings": 16,
            "deepstack_visual_indexes": [0],
        },
        image_token_id=ids["<|image_pad|>"],
        video_token_id=ids["<|video_pad|>"],
        vision_start_token_id=ids["<|vision_start|>"],
        vision_end_token_id=ids["<|vision_end|>"],
    )
    torch.manual_seed(0)
    model = transformers.Qwen3VLForConditionalGeneration(config)
    model.generation_config.sequence_bias = _recite(tokenizer, reply)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    images = {
        "image_processor_type": "Qwen2VLImageProcessorFast",
        "processor_class": "Qwen3VLProcessor",
        "patch_size": 16,
        "merge_size": 2,
        "temporal_patch_size": 2,
        "size": {"shortest_edge": 4096, "longest_edge": 16_777_216},
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(images))
    return folder


# Takes the calls that Mage-VL's documentation describes. Its gate fires if the clip's ends differ.
_MAGE_STAND_IN = """
from pathlib import Path

import av
import torch
from transformers import AutoTokenizer, Qwen3Config, Qwen3ForCausalLM

Path("remote-code-ran").touch()


class Config(Qwen3Config):
    model_type = "mage_vl_stand_in"


class Model(Qwen3ForCausalLM):
    config_class = Config

    def generate(self, pixel_values, image_grid_thw, patch_positions, **options):
        return super().generate(**options)

    def streammind_gate_forward_segments(self, segments):
        (segment,) = segments
        change = (segment["pixel_values"][-1] - segment["pixel_values"][0]).abs().max()
        return torch.tensor([[[0.0, 99.0], [50.0, change]]])


class Processor:
    @classmethod
    def register_for_auto_class(cls, *arguments):
        pass

    @classmethod
    def from_pretrained(cls, source, **options):
        processor = cls()
        processor.tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=True)
        processor.apply_chat_template = processor.tokenizer.apply_chat_template
        return processor

    def __call__(self, text, images=None, videos=None, video_backend=None, **options):
        pixels = torch.zeros(1)
        if videos:
            with av.open(videos[0]) as clip:
                assert (video_backend, clip.streams.video[0].codec_context.name) == ("codec", "h264")
                frames = [torch.tensor(frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]
            assert len(frames) >= 8
            pixels = torch.stack(frames).float()
        visual = {"pixel_values": pixels, "image_grid_thw": torch.ones(2, 3), "patch_positions": pixels}
        return {**self.tokenizer(text, return_tensors="pt"), **visual}
"""


def mage_stand_in(folder, reply):
    """A checkpoint with code of its own, which leaves `remote-code-ran` in the working folder."""
    import transformers

    tokenizer = _tokenizer(reply)
    config = transformers.Qwen3Config(
        vocab_size=len(tokenizer),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        num_key_value_heads=1,
        head_dim=16,
    )
    model = transformers.Qwen3ForCausalLM(config)
    model.generation_config.sequence_bias = _recite(tokenizer, reply)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    classes = {
        "AutoConfig": "code.Config",
        "AutoModelForCausalLM": "code.Model",
        "AutoProcessor": "code.Processor",
    }
    stated = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps({**stated, "model_type": "mage_vl_stand_in", "auto_map": classes})
    )
    (folder / "code.py").write_text(_MAGE_STAND_IN)
    return folder
