"""What pages share.

Labels, help, captions, alerts and toasts render Markdown, so users' text never goes in one. It goes in
`st.text`, a dataframe, a select box's options, or `st.html` once escaped.
"""
