"""Randomly initialized models of each family, small enough to create in a test."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

TEXT_CONFIG = {
    "vocab_size": 320,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.15,
}
VISION_CONFIG = {"hidden_size": 64, "intermediate_size": 64, "initializer_range": 0.15}
CLIP_VISION_CONFIG = {
    **VISION_CONFIG,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
}
QWEN_TOKENS = {
    "image_token": "<|image_pad|>",
    "video_token": "<|video_pad|>",
    "vision_start_token": "<|vision_start|>",
    "vision_end_token": "<|vision_end|>",
}


def create_tokenizer(**special_tokens):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({char: index for index, char in enumerate(alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    boundary_tokens = {"bos_token": "<bos>", "eos_token": "<end>", "pad_token": "<pad>"}
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, extra_special_tokens=special_tokens, **boundary_tokens
    )


def create_chat_template(image_placeholder):
    return (
        "<bos>{% for message in messages %}{{ message['role'] + '\\n' }}"
        "{% for part in message['content'] %}"
        "{% if part['type'] == 'image' %}" + image_placeholder + "{% else %}{{ part['text'] }}"
        "{% endif %}{% endfor %}<end>{{ '\\n' }}{% endfor %}{{ 'model\\n' }}"
    )


def build_qwen(version):
    tokenizer = create_tokenizer(**QWEN_TOKENS)
    ids = {
        f"{name}_id": tokenizer.convert_tokens_to_ids(token) for name, token in QWEN_TOKENS.items()
    }
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
    vision = {**VISION_CONFIG, "depth": 2, "num_heads": 2, "out_hidden_size": 64, "patch_size": 14}
    text = {**TEXT_CONFIG, "rope_parameters": rope}
    if version == "2.5":
        config = transformers.Qwen2_5_VLConfig(
            text_config=text, vision_config=vision | {"fullatt_block_indexes": [1]}, **ids
        )
        processor_class, video_processor = (
            transformers.Qwen2_5_VLProcessor,
            transformers.Qwen2VLVideoProcessor(),
        )
    else:
        config = transformers.Qwen3VLConfig(
            text_config=text, vision_config=vision | {"deepstack_visual_indexes": [0, 1]}, **ids
        )
        processor_class, video_processor = (
            transformers.Qwen3VLProcessor,
            transformers.Qwen3VLVideoProcessor(),
        )
    chat_template = create_chat_template("<|vision_start|><|image_pad|><|vision_end|>")
    return config, processor_class(
        transformers.Qwen2VLImageProcessor(),
        tokenizer,
        video_processor,
        chat_template=chat_template,
    )


def build_gemma():
    tokenizer = create_tokenizer(boi_token="<boi>", eoi_token="<eoi>", image_token="<soft>")
    layers = {"sliding_window": 12, "layer_types": ["sliding_attention", "full_attention"] * 2}
    config = transformers.Gemma3Config(
        text_config=TEXT_CONFIG | layers | {"query_pre_attn_scalar": 24},
        vision_config=CLIP_VISION_CONFIG,
        mm_tokens_per_image=4,
        boi_token_index=tokenizer.boi_token_id,
        eoi_token_index=tokenizer.eoi_token_id,
        image_token_index=tokenizer.image_token_id,
    )
    image_processor = transformers.Gemma3ImageProcessor(size={"height": 32, "width": 32})
    return config, transformers.Gemma3Processor(
        image_processor, tokenizer, create_chat_template("<boi>"), image_seq_length=4
    )


def build_smolvlm():
    tokenizer = create_tokenizer(
        image_token="<image>",
        fake_image_token="<fake_token_around_image>",
        global_image_token="<global-img>",
        end_of_utterance_token="<end_of_utterance>",
        video_token="<video>",
    )
    config = transformers.SmolVLMConfig(
        text_config=TEXT_CONFIG | {"model_type": "llama"},
        vision_config=CLIP_VISION_CONFIG | {"image_size": 512, "patch_size": 128},
        scale_factor=2,
        image_token_id=tokenizer.image_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    # Unsplit, the processor's default equals low detail.
    image_processor = transformers.SmolVLMImageProcessor(
        size={"longest_edge": 1024}, max_image_size={"longest_edge": 512}, do_image_splitting=False
    )
    return config, transformers.SmolVLMProcessor(
        image_processor,
        tokenizer,
        transformers.SmolVLMVideoProcessor(),
        image_seq_len=4,
        chat_template=create_chat_template("<image>"),
    )


def build_mllama():
    tokenizer = create_tokenizer(image_token="<|image|>")
    vision = CLIP_VISION_CONFIG | {
        "num_hidden_layers": 2,
        "num_global_layers": 1,
        "intermediate_layers_indices": [0],
        "vision_output_dim": 128,
    }
    config = transformers.MllamaConfig(
        text_config=TEXT_CONFIG
        | {"cross_attention_layers": [1], "pad_token_id": tokenizer.pad_token_id},
        vision_config=vision,
        image_token_index=tokenizer.image_token_id,
    )
    image_processor = transformers.MllamaImageProcessor(size={"height": 32, "width": 32})
    return config, transformers.MllamaProcessor(
        image_processor, tokenizer, create_chat_template("<|image|>")
    )


FAMILY_BUILDERS = {
    "smolvlm": build_smolvlm,
    "qwen2.5-vl": lambda: build_qwen("2.5"),
    "qwen3-vl": lambda: build_qwen("3"),
    "gemma3": build_gemma,
    "mllama": build_mllama,
}


def save_tiny_model(family, output_directory):
    torch.manual_seed(0)
    config, processor = FAMILY_BUILDERS[family]()
    network = transformers.AutoModelForImageTextToText.from_config(config)
    for weight in network.parameters():
        # Gates and projections that start at zero would hide the image from the decoder.
        if not weight.any():
            torch.nn.init.normal_(weight, std=0.3)
    network.generation_config = transformers.GenerationConfig(
        eos_token_id=processor.tokenizer.eos_token_id
    )
    network.save_pretrained(output_directory)
    processor.save_pretrained(output_directory)
    return output_directory
