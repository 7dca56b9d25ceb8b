FROM python:3.14-slim-trixie

# "cpu" leaves out 3 GB of CUDA libraries. The GPU profile builds with a CUDA version, such as "cu132".
ARG TORCH_BACKEND=cpu

# On a GPU, torch compiles the NLI model's layers, which needs a C compiler.
RUN if [ "$TORCH_BACKEND" != cpu ]; then \
        apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*; \
    fi

WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY crossclaim crossclaim
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend "$TORCH_BACKEND" . \
    && useradd --create-home crossclaim \
    && install -d -o crossclaim /cache

# There is no Java here: the container uses the Neo4j that CROSSCLAIM_NEO4J_URI names.
ENV CROSSCLAIM_CACHE=/cache/crossclaim HF_HOME=/cache/huggingface
USER crossclaim
WORKDIR /home/crossclaim
ENTRYPOINT ["crossclaim"]
CMD ["serve", "--host", "0.0.0.0"]
