"""The model store: all that the trainer and the service share.

STORE/<name>/current        the promoted versions, newest first
STORE/<name>/<version>/     manifest.json and the arrays that it lists; never changed
"""
