FROM python:3.11.14-slim-bookworm

# LightGBM needs OpenMP. Debian keeps only a package's latest version, so it is not pinned.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

WORKDIR /src
COPY requirements.lock ./
RUN pip install --no-cache-dir uv==0.14.0 \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu --constraint requirements.lock torch torchvision
COPY pyproject.toml README.md ./
COPY cypher cypher
COPY graphfnd graphfnd
RUN uv pip install --system --no-cache --compile-bytecode --torch-backend cpu --constraint requirements.lock . \
    && useradd --create-home --uid 1000 graphfnd \
    && install -d -o graphfnd -g graphfnd /project /cache

USER 1000
WORKDIR /project
ENV GRAPHFND_PROJECT=/project GRAPHFND_CACHE=/cache HF_HOME=/cache/huggingface
ENTRYPOINT ["graphfnd"]
CMD ["--help"]
