FROM python:3.11-slim-bookworm

ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
COPY deploy/requirements.txt /src/
RUN pip install --requirement /src/requirements.txt
COPY . /src/
RUN pip install --no-deps /src && pip check

RUN useradd --uid 10001 --create-home spice && install -d -o spice -g spice -m 700 /data
USER spice
# The default SQLite folder, ./spice-data, is then on the volume.
WORKDIR /data
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=30s --timeout=10s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=8)"]
CMD ["spice-server", "serve", "--host", "0.0.0.0"]
