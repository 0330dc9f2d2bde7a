# The API, for a study mounted at /study. It refuses to start without VAXGRAPH_TOKEN.
FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir /source \
    && rm -r /source \
    && useradd --create-home --uid 1000 vaxgraph

USER 1000
ENV VAXGRAPH_STUDY=/study
EXPOSE 8000

# A large study that was only ingested takes minutes to annotate.
HEALTHCHECK --interval=30s --timeout=10s --start-period=10m CMD ["python", "-c", "import os, urllib.request as web; web.urlopen(web.Request('http://127.0.0.1:8000/health', headers={'Authorization': 'Bearer ' + os.environ['VAXGRAPH_TOKEN']}))"]

ENTRYPOINT ["vaxgraph", "serve", "--host", "0.0.0.0", "--port", "8000"]
