"""Settings as generators write them."""

import json

from tests.engines.media.carriers import with_chunk

WEB_UI = "a duck\nNegative prompt: blur\nSteps: 15, Sampler: Euler, CFG scale: 5, Seed: 7, Model: pond"
AIGC = '{"Label": "1", "ContentProducer": "someone"}'


def node(kind, **inputs):
    return {"class_type": kind, "inputs": inputs}


def graph(start=None, denoise=1, **more):
    nodes = {
        "1": node("CheckpointLoaderSimple", ckpt_name="pond"),
        "2": node("CLIPTextEncode", text="blur"),
        "3": node("CLIPTextEncode", text="a duck"),
        "4": start or node("EmptyLatentImage"),
        "5": node(
            "KSampler",
            seed=7,
            denoise=denoise,
            model=["1", 0],
            negative=["2", 0],
            positive=["3", 0],
            latent_image=["4", 0],
        ),
        "6": node("SaveImage", images=["5", 0]),
        "photo": node("LoadImage", image="photo.jpg"),
    }
    return json.dumps(nodes | more)


def layout(mode):
    nodes = [{"id": 1, "type": "KSampler", "mode": mode}, {"id": 2, "type": "SaveImage", "inputs": [{"link": 1}]}]
    return json.dumps({"last_node_id": 2, "nodes": nodes, "links": [[1, 1, 0, 2, 0, "IMAGE"]]})


def settings(**more):
    return json.dumps({"prompt": "a duck", "steps": 15, "seed": 7, "model": "pond"} | more)


def with_texts(png=None, **texts):
    for key, text in texts.items():
        png = with_chunk(b"tEXt", f"{key}\0{text}".encode(), png)
    return png


def outcome(found):
    if found.declares_ai:
        return "edited" if found.edited_with_ai else "generated"
    return "suspected" if found.suspicions else "nothing"
