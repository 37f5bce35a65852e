name: webstack
version: 0.1.0
description: Web Stack as the web search and extract backend
kind: backend
provides_web_providers: [webstack]
