# One image for every part of Alaya. The base needs only Python 3.11 or later, with venv.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/alaya
COPY requirements.lock /src/
# The lock is complete, and before 23.1 pip takes a dependency with extras for one that it lacks.
RUN /opt/alaya/bin/pip install --no-cache-dir --no-deps --require-hashes -r /src/requirements.lock
COPY pyproject.toml README.md LICENSE /src/
COPY shared /src/shared
COPY services /src/services
RUN /opt/alaya/bin/pip install --no-cache-dir --no-deps /src

FROM ${BASE}
# An empty volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --create-home alaya \
    && install -d -o alaya -g alaya /cache \
        /secrets/nats /secrets/postgres /secrets/gateway /secrets/perception \
        /secrets/governance /secrets/recall /secrets/maintenance
COPY --from=build /opt/alaya /opt/alaya
ENV PATH=/opt/alaya/bin:$PATH ALAYA_CACHE=/cache MALLOC_ARENA_MAX=2
USER 10001
WORKDIR /home/alaya
CMD ["alaya", "--help"]
